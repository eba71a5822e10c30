// SPDX-License-Identifier: GPL-2.0
/* The latest run: who may replace it, and how long it lives. */
#include <linux/cpuhotplug.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "alloc.h"
#include "core.h"
#include "environment.h"
#include "run.h"

const struct kchase_listener *kchase_listener;

/* Serialises starts with each other and with unloading. */
static DEFINE_MUTEX(start_lock);
static bool unloading;

/* Changes under both locks. The hotplug callback may take only this one. */
static DEFINE_SPINLOCK(latest_lock);
static struct kchase_run *latest;

static int hotplug_state;

/* The threads must be gone, and every row collected. */
static void evict(struct kchase_run *run)
{
	struct kchase_worker *worker;

	mutex_lock(&run->lock);
	WRITE_ONCE(run->evicted, true);
	mutex_unlock(&run->lock);
	kchase_for_each_worker(worker, run) {
		kvfree(worker->meter.rows);
		kvfree(worker->gaps.slots);
	}
}

bool kchase_run_is_evicted(const struct kchase_run *run)
{
	return run && READ_ONCE(run->evicted);
}

static void free_run(struct kref *ref)
{
	struct kchase_run *run = container_of(ref, struct kchase_run, ref);
	struct kchase_worker *worker;
	struct kchase_job *job;

	if (!run->evicted)
		evict(run);
	kchase_for_each_worker(worker, run) {
		kvfree(worker->data);
		kvfree(worker->timed_ns);
		kvfree(worker->meter.batch_ps);
	}
	kchase_for_each_job(job, run)
		kvfree(job->data);
	kvfree(run->workers);
	mutex_destroy(&run->lock);
	kvfree(run);
}

void kchase_run_put(struct kchase_run *run)
{
	if (!IS_ERR_OR_NULL(run))
		kref_put(&run->ref, free_run);
}

u64 kchase_run_id(const struct kchase_run *run)
{
	return run ? run->id : 0;
}

struct kchase_run *kchase_run_get(u64 run_id)
{
	struct kchase_run *run;

	spin_lock(&latest_lock);
	run = latest;
	if (run_id != KCHASE_NONE && run_id != kchase_run_id(run))
		run = ERR_PTR(-ESTALE);
	else if (run)
		kref_get(&run->ref);
	spin_unlock(&latest_lock);
	return run;
}

static bool load_is_off(struct kchase_run *run)
{
	/* Pairs with set_state(), which writes the state last. */
	return kchase_state_is_final(smp_load_acquire(&run->state)) &&
	       !READ_ONCE(run->lingering);
}

u64 kchase_results_bytes(int node)
{
	struct kchase_run *run = kchase_run_get(KCHASE_NONE);
	struct kchase_worker *worker;
	u64 bytes = 0;

	if (run && load_is_off(run))
		kchase_for_each_worker(worker, run)
			if (worker->gaps.slots &&
			    (node == NUMA_NO_NODE ||
			     node == cpu_to_node(worker->cpu)))
				bytes += kchase_ring_bytes(run) +
					 kchase_gaps_bytes(worker->job);
	kchase_run_put(run);
	return bytes;
}

static struct kchase_run *new_run(const struct kchase_spec *spec)
{
	struct kchase_run *run = kchase_alloc(sizeof(*run), NUMA_NO_NODE);

	if (!run)
		return NULL;
	kref_init(&run->ref);
	init_waitqueue_head(&run->events);
	init_waitqueue_head(&run->barrier);
	spin_lock_init(&run->end_lock);
	mutex_init(&run->lock);
	run->id = kchase_run_id(latest) + 1;
	run->spec = *spec;
	run->created_ns = ktime_get_ns();
	run->window.end_ns = U64_MAX;
	run->short_row = KCHASE_NONE;
	run->state = KCHASE_STATE_PREPARING;
	run->verdict = KCHASE_STATE_DONE;
	return run;
}

/* Makes @run the latest, and lets go of the one before, whose load is off. */
static void replace_latest(struct kchase_run *run)
{
	struct kchase_run *old = latest;

	if (old) {
		kthread_stop(old->coordinator);
		put_task_struct(old->coordinator);
	}
	spin_lock(&latest_lock);
	latest = run;
	spin_unlock(&latest_lock);
	/* Any user can keep the old one alive, with a dump that is never read. */
	if (old && run && run->needs_room)
		evict(old);
	kchase_run_put(old);
}

static int launch(struct kchase_run *run, struct kchase_error *error)
{
	struct task_struct *task;
	int err;

	err = kchase_spec_settle(&run->spec, error);
	if (!err)
		err = kchase_admit(run, error);
	if (err)
		return err;

	task = kthread_create(kchase_coordinate, run, "kchase");
	if (IS_ERR(task))
		return kchase_refuse(
			error, (int)PTR_ERR(task),
			"cannot create the run's coordinator thread");
	/* It works seldom and briefly, but a stop must not queue behind load. */
	set_user_nice(task, MIN_NICE);
	run->coordinator = get_task_struct(task);
	replace_latest(run);
	wake_up_process(task);
	return 0;
}

static int start_locked(const struct kchase_spec *spec, u64 *run_id,
			struct kchase_error *error)
{
	struct kchase_run *run;
	int err;

	if (unloading)
		return kchase_refuse(error, -ENODEV,
				     "the module is being unloaded");
	if (latest && !load_is_off(latest))
		return kchase_refuse(
			error, -EBUSY,
			"run %llu is still %s, and the limit is one run at a time: stop it first",
			latest->id,
			READ_ONCE(latest->lingering) ?
				"lingering" :
				kchase_state_name(READ_ONCE(latest->state)));
	run = new_run(spec);
	if (!run)
		return kchase_refuse(error, -ENOMEM, "no memory for a new run");
	err = launch(run, error);
	if (err)
		kchase_run_put(run);
	else
		*run_id = run->id;
	return err;
}

int kchase_start(const struct kchase_spec *spec, u64 *run_id,
		 struct kchase_error *error)
{
	int err;

	mutex_lock(&start_lock);
	err = start_locked(spec, run_id, error);
	mutex_unlock(&start_lock);
	return err;
}

int kchase_go(u64 run_id, struct kchase_error *error)
{
	struct kchase_run *run = kchase_run_get(run_id);
	u32 state;

	if (IS_ERR(run))
		return kchase_refuse(error, -ESTALE, KCHASE_STALE_TEXT);
	state = run ? READ_ONCE(run->state) : KCHASE_STATE_IDLE;
	if (state == KCHASE_STATE_READY) {
		WRITE_ONCE(run->go, true);
		wake_up_all(&run->events);
	}
	kchase_run_put(run);
	if (state == KCHASE_STATE_READY)
		return 0;
	return kchase_refuse(
		error, -EINVAL,
		"go needs a paused run that is ready, and the state is %s",
		kchase_state_name(state));
}

static int refuse_signal(struct kchase_error *error)
{
	return kchase_refuse(error, -EINTR, "a signal ended the wait");
}

int kchase_stop(u64 run_id, bool wait, struct kchase_error *error)
{
	struct kchase_run *run = kchase_run_get(run_id);
	int err = 0;

	if (IS_ERR(run))
		return kchase_refuse(error, -ESTALE, KCHASE_STALE_TEXT);
	if (!run)
		return 0;
	kchase_run_cancel(run);
	if (wait && wait_event_interruptible(run->events, load_is_off(run)))
		err = refuse_signal(error);
	kchase_run_put(run);
	return err;
}

int kchase_wait(struct kchase_error *error)
{
	struct kchase_run *run = kchase_run_get(KCHASE_NONE);
	int err = 0;

	if (run &&
	    wait_event_interruptible(
		    run->events, kchase_state_is_final(READ_ONCE(run->state))))
		err = refuse_signal(error);
	kchase_run_put(run);
	return err;
}

void kchase_info(struct kchase_environment *environment, u64 *available_bytes)
{
	struct kchase_clock clock;

	kchase_clock_choose(&clock);
	kchase_environment_get(environment, &clock);
	*available_bytes =
		kchase_available_bytes() + kchase_results_bytes(NUMA_NO_NODE);
}

/* Runs before the scheduler moves the CPU's threads, which it does silently. */
static int cpu_going_offline(unsigned int cpu)
{
	spin_lock(&latest_lock);
	if (latest && cpumask_test_cpu(cpu, &latest->cpus) &&
	    !load_is_off(latest))
		kchase_run_fail(latest, "CPU %u went offline", cpu);
	spin_unlock(&latest_lock);
	return 0;
}

int kchase_runs_init(const struct kchase_listener *listener)
{
	kchase_environment_init();
	kchase_listener = listener;
	hotplug_state = cpuhp_setup_state_nocalls(
		CPUHP_AP_ONLINE_DYN, "kchase:online", NULL, cpu_going_offline);
	return min(hotplug_state, 0);
}

void kchase_runs_exit(void)
{
	mutex_lock(&start_lock);
	unloading = true;
	if (latest) {
		kchase_run_cancel(latest);
		/* A thread that is stopped before it has run never runs. */
		wait_event_idle(latest->events, load_is_off(latest));
		replace_latest(NULL);
	}
	mutex_unlock(&start_lock);
	cpuhp_remove_state_nocalls(hotplug_state);
}
