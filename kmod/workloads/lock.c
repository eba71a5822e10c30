// SPDX-License-Identifier: GPL-2.0
/*
 * lock: contention, and how much of its cost is the host's doing. This file sets
 * the locks up; lock_loops.c contends for them.
 */
#include <kchase/machine.h>

#include "alloc.h"
#include "lock.h"

/* An unfair lock makes many waits this long with nobody delayed. */
#define LONG_WAIT_NS (100ULL * NSEC_PER_USEC)

struct lock_job {
	void *locks;
};

static void init_word(union kchase_lock_word *word, u32 kind)
{
	if (kind == KCHASE_LOCK_IRQSAVE || kind == KCHASE_LOCK_SPIN)
		raw_spin_lock_init(&word->spin);
	else if (kind == KCHASE_LOCK_RWLOCK)
		rwlock_init(&word->rwlock);
	else if (kind == KCHASE_LOCK_MUTEX)
		mutex_init(&word->mutex);
	else if (kind == KCHASE_LOCK_RWSEM)
		init_rwsem(&word->rwsem);
}

static size_t lock_bytes(const struct kchase_job *job)
{
	return offsetof(struct kchase_lock, line) +
	       ALIGN(max(KNOB(job->knobs, LINES), 1ULL) * L1_CACHE_BYTES,
		     KCHASE_APART);
}

static u64 all_locks_bytes(const struct kchase_job *job)
{
	return KNOB(job->knobs, LOCKS) * lock_bytes(job);
}

static u64 lock_memory(const struct kchase_job *job)
{
	return kchase_alloc_cost(all_locks_bytes(job));
}

static int lock_create(struct kchase_job *job)
{
	struct lock_job *data = job->data;
	u32 i;

	data->locks = kchase_alloc(all_locks_bytes(job),
				   cpu_to_node(job->workers->cpu));
	if (!data->locks)
		return kchase_job_fail(job, -ENOMEM, "no memory for the locks");
	for (i = 0; i < KNOB(job->knobs, LOCKS); i++) {
		struct kchase_lock *lock = data->locks + i * lock_bytes(job);

		init_word(&lock->word, KNOB(job->knobs, KIND));
	}
	return 0;
}

/* A reader's release need not free its lock, and a mutex goes to who spins. */
static bool is_ordered(const struct kchase_job *job)
{
	u64 kind = KNOB(job->knobs, KIND);

	if (!job->run->environment.clock_coherent)
		return false;
	if (kind == KCHASE_LOCK_IRQSAVE || kind == KCHASE_LOCK_SPIN)
		return !kchase_spinlock_is_unfair(&job->run->environment);
	return kind == KCHASE_LOCK_TICKET;
}

static int lock_prepare(struct kchase_worker *worker)
{
	const struct kchase_settings *knobs = worker->job->knobs;
	const struct lock_job *data = worker->job->data;
	struct kchase_locker *locker = worker->data;
	u64 handoff_ns =
		kchase_least_delay_ns(knobs, &worker->run->environment);

	locker->locks = data->locks;
	locker->lock_bytes = lock_bytes(worker->job);
	locker->nr_locks = KNOB(knobs, LOCKS);
	locker->lines = KNOB(knobs, LINES);
	locker->read_share = KNOB(knobs, READ_SHARE);
	locker->hold_ns = KNOB(knobs, HOLD);
	locker->think_ns = KNOB(knobs, THINK);
	locker->threshold_ns = KNOB(knobs, PREEMPT_THRESHOLD);
	locker->queue_ns =
		max(locker->threshold_ns, LONG_WAIT_NS) +
		(worker->job->nr_workers - 1) * (locker->hold_ns + handoff_ns);
	locker->watch.trusted_ns =
		min3(locker->threshold_ns, handoff_ns, LONG_WAIT_NS) / 2;
	locker->ordered = is_ordered(worker->job);
	locker->random = kchase_worker_seed(worker);
	worker->gaps.exact = KNOB(knobs, TIMING);
	if (!KNOB(knobs, TIMING))
		worker->gaps.batch_role = KCHASE_ROLE_UNKNOWN;
	return 0;
}

static kchase_batch_fn *lock_batch(const struct kchase_job *job)
{
	return kchase_lock_can_starve(job) ? kchase_lock_with_relief :
					     kchase_lock_loop(job);
}

static void lock_free(struct kchase_job *job)
{
	struct lock_job *data = job->data;

	kvfree(data->locks);
}

static int lock_report(struct kchase_job *job, struct kchase_job_result *result)
{
	struct kchase_figures *figures = &result->figures;
	struct kchase_loss holder = {}, waiter = {};
	struct kchase_worker *worker;
	u64 stood_back_ns = 0;

	if (KNOB(job->knobs, KIND) == KCHASE_LOCK_ATOMIC)
		return 0;
	FIGURE(figures, VIOLATIONS) = 0;
	kchase_for_each_worker(worker, job) {
		const struct kchase_locker *locker = worker->data;

		FIGURE(figures, VIOLATIONS) += READ_ONCE(locker->violations);
		holder.events += READ_ONCE(locker->holder.events);
		holder.ns += READ_ONCE(locker->holder.ns);
		waiter.events += READ_ONCE(locker->waiter.events);
		waiter.ns += READ_ONCE(locker->waiter.ns);
		stood_back_ns += READ_ONCE(locker->stood_back_ns);
	}
	if (kchase_lock_can_starve(job))
		FIGURE(figures, STOOD_BACK_NS) = stood_back_ns;
	if (!KNOB(job->knobs, TIMING))
		return 0;
	FIGURE(figures, HOLDER_PREEMPTIONS) = holder.events;
	FIGURE(figures, HOLDER_LOST_NS) = holder.ns;
	/* A handover is timed on two CPUs. */
	if (job->run->environment.clock_coherent) {
		FIGURE(figures, WAITER_PREEMPTIONS) = waiter.events;
		FIGURE(figures, WAITER_LOST_NS) = waiter.ns;
	}
	return 0;
}

const struct kchase_workload kchase_lock_workload = {
	.job_bytes = sizeof(struct lock_job),
	.worker_bytes = sizeof(struct kchase_locker),
	.memory = lock_memory,
	.create = lock_create,
	.steps = { lock_prepare },
	.batch = lock_batch,
	.pass_end = kchase_lock_pass_end,
	.release = lock_free,
	.report = lock_report,
};
