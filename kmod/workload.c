// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "workload.h"

const struct kchase_workload *const kchase_workloads[KCHASE_NR_WORKLOADS] = {
	[KCHASE_CHASE] = &kchase_chase_workload,
	[KCHASE_LOCK] = &kchase_lock_workload,
	[KCHASE_IPI] = &kchase_ipi_workload,
	[KCHASE_MMAP] = &kchase_mmap_workload,
	[KCHASE_STREAM] = &kchase_stream_workload,
	[KCHASE_PINGPONG] = &kchase_pingpong_workload,
	[KCHASE_JITTER] = &kchase_jitter_workload,
	[KCHASE_WAKE] = &kchase_wake_workload,
	[KCHASE_EXIT] = &kchase_exit_workload,
};

int kchase_job_fail(struct kchase_job *job, int err, const char *what)
{
	kchase_run_fail(job->run, "%s: %s (%pe)", job->knobs->schema->name,
			what, ERR_PTR(err));
	return err;
}

u64 kchase_worker_seed(const struct kchase_worker *worker)
{
	const struct kchase_run *run = worker->run;

	return kchase_random_stream(KNOB(&run->spec.options, SEED),
				    worker - run->workers);
}

/* No cpu_relax() here: to a host, PAUSE in a loop means waiting for a lock. */
noinline void kchase_think(struct kchase_worker *worker, u64 ns)
{
	struct kchase_run *run = worker->run;
	u64 now_ns = kchase_now(worker), until_ns = now_ns + ns,
	    noted_ns = now_ns;

	while (now_ns < until_ns && !READ_ONCE(run->quit)) {
		kchase_note_waiting(worker, &noted_ns, now_ns);
		if (need_resched())
			cond_resched();
		now_ns = kchase_now(worker);
		/* A lingering load thinks as before. */
		if (!worker->passed && now_ns >= READ_ONCE(run->window.end_ns))
			break;
	}
}
