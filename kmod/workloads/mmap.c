// SPDX-License-Identifier: GPL-2.0
/*
 * mmap: the kernel's side of ebizzy. For each record a thread maps memory,
 * faults it in with a copy of a sorted table, finds a key there, and unmaps it.
 *
 * A module cannot make an address space, so the threads borrow that of a
 * process started for the purpose, and touch it only through uaccess.
 */
#include <linux/kthread.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/umh.h>

#include "alloc.h"
#include "workload.h"

/* Bytes copied between two chances to yield or stop. */
#define PIECE_BYTES SZ_64K

static char *mmap_helper = "/bin/sleep";
module_param(mmap_helper, charp, 0444);
MODULE_PARM_DESC(mmap_helper,
		 "sleep(1), whose address space the mmap workload borrows");

struct mmap_job {
	u64 *table;
	struct task_struct *helper;
	struct mm_struct *mm;
	pid_t pid;
};

struct mapper {
	u64 random;
};

static u64 mmap_memory(const struct kchase_job *job)
{
	u64 bytes = KNOB(job->knobs, SIZE);

	/* A mapping costs what vmalloc's does, and a page table at each end. */
	return kchase_alloc_cost(bytes) +
	       job->nr_workers * (kchase_valloc_cost(bytes) + 2 * PAGE_SIZE);
}

/* Runs in the new process, before its exec. */
static int note_helper(struct subprocess_info *info, struct cred *cred)
{
	struct mmap_job *data = info->data;

	data->helper = get_task_struct(current);
	data->pid = task_pid_nr(current);
	return 0;
}

static int start_helper(struct mmap_job *data)
{
	static const char *const argv[] = { "sleep", "2147483647", NULL };
	static const char *const envp[] = { NULL };
	struct subprocess_info *info;
	int err;

	info = call_usermodehelper_setup(mmap_helper, (char **)argv,
					 (char **)envp, KCHASE_GFP, note_helper,
					 NULL, data);
	if (!info)
		return -ENOMEM;
	err = call_usermodehelper_exec(info, UMH_WAIT_EXEC);
	if (err)
		return err;
	/* A kernel built to run no helpers reports success. */
	if (!data->helper)
		return -EPERM;
	data->mm = get_task_mm(data->helper);
	return data->mm ? 0 : -ESRCH;
}

static int mmap_create(struct kchase_job *job)
{
	u64 bytes = KNOB(job->knobs, SIZE), i;
	struct mmap_job *data = job->data;
	int err;

	data->table = kchase_alloc(bytes, NUMA_NO_NODE);
	if (!data->table)
		return kchase_job_fail(job, -ENOMEM, "no memory for the table");
	for (i = 0; i < bytes / sizeof(u64); i++)
		data->table[i] = i;

	err = start_helper(data);
	if (err)
		kchase_run_fail(
			job->run,
			"mmap: cannot run %s as the helper process (%pe): the module parameter mmap_helper names it",
			mmap_helper, ERR_PTR(err));
	return err;
}

static void mmap_enter(struct kchase_worker *worker)
{
	const struct mmap_job *data = worker->job->data;
	struct mapper *mapper = worker->data;

	mapper->random = kchase_worker_seed(worker);
	kthread_use_mm(data->mm);
}

static void mmap_leave(struct kchase_worker *worker)
{
	const struct mmap_job *data = worker->job->data;

	kthread_unuse_mm(data->mm);
}

static int copy_table(struct kchase_worker *worker, void __user *to, u64 bytes)
{
	const struct mmap_job *data = worker->job->data;
	u64 at;

	for (at = 0; at < bytes; at += PIECE_BYTES) {
		if (READ_ONCE(worker->run->ending))
			return -EINTR;
		if (at)
			kchase_note_progress(worker, kchase_now(worker));
		if (copy_to_user(to + at, (char *)data->table + at,
				 min_t(u64, PIECE_BYTES, bytes - at)))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static int find_key(const u64 __user *table, u64 count, u64 key)
{
	u64 low = 0, high = count, value;

	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (get_user(value, table + middle))
			return -EFAULT;
		if (value == key)
			return 0;
		if (value < key)
			low = middle + 1;
		else
			high = middle;
	}
	return -EIO;
}

static int one_record(struct kchase_worker *worker)
{
	u64 bytes = KNOB(worker->job->knobs, SIZE), count = bytes / sizeof(u64);
	struct mapper *mapper = worker->data;
	unsigned long address;
	int err, unmap_err;

	address = vm_mmap(NULL, 0, bytes, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, 0);
	if (IS_ERR_VALUE(address))
		return (int)address;
	err = copy_table(worker, (void __user *)address, bytes);
	if (!err)
		err = find_key((const u64 __user *)address, count,
			       kchase_random_below(&mapper->random, count));
	unmap_err = vm_munmap(address, bytes);
	return err ? err : unmap_err;
}

static noinline u64 kchase_mmap_records(struct kchase_worker *worker, u64 ops)
{
	const struct mmap_job *data = worker->job->data;
	unsigned long tick = kchase_tick();
	u64 done = 0;

	do {
		u64 began_ns = kchase_now(worker);
		int err = one_record(worker);

		if (READ_ONCE(data->helper->flags) & PF_EXITING) {
			kchase_run_fail(worker->run,
					"mmap: the helper process %d died",
					data->pid);
			break;
		}
		if (err) {
			if (err != -EINTR)
				kchase_job_fail(worker->job, err,
						"a record failed");
			break;
		}
		kchase_time_op(worker, began_ns, kchase_now(worker));
	} while (++done < ops && kchase_tick() == tick);
	return done;
}

static kchase_batch_fn *mmap_batch(const struct kchase_job *job)
{
	return kchase_mmap_records;
}

static void mmap_release(struct kchase_job *job)
{
	struct mmap_job *data = job->data;

	if (data->mm)
		mmput(data->mm);
	if (data->helper) {
		send_sig(SIGKILL, data->helper, 1);
		put_task_struct(data->helper);
	}
	kvfree(data->table);
}

static int mmap_report(struct kchase_job *job, struct kchase_job_result *result)
{
	const struct mmap_job *data = job->data;

	FIGURE(&result->figures, HELPER_PID) = data->pid;
	return 0;
}

const struct kchase_workload kchase_mmap_workload = {
	.job_bytes = sizeof(struct mmap_job),
	.worker_bytes = sizeof(struct mapper),
	.memory = mmap_memory,
	.create = mmap_create,
	.enter = mmap_enter,
	.batch = mmap_batch,
	.leave = mmap_leave,
	.release = mmap_release,
	.report = mmap_report,
};
