// SPDX-License-Identifier: GPL-2.0
/*
 * Under a hypervisor that offers no pv spinlocks the kernel's own is a bare
 * test-and-set, on which a waiter can starve until a watchdog fires. It cannot
 * give up. So between two batches, the others look for one, and stand back.
 */
#include <linux/delay.h>

#include "lock.h"

/* All threads look at multiples of this. A waiter starves for one or two. */
#define LOOK_NS (500ULL * NSEC_PER_MSEC)

/* A vCPU that does not take a free lock within a few host timeslices is away. */
#define TIMESLICE_NS (4ULL * NSEC_PER_MSEC)
#define SPARE_NS     (20ULL * NSEC_PER_MSEC)

#define NAP_US 500

bool kchase_lock_can_starve(const struct kchase_job *job)
{
	u64 kind = KNOB(job->knobs, KIND);

	/* The waiters of an rwlock queue on a spinlock. */
	return kchase_spinlock_is_unfair(&job->run->environment) &&
	       job->nr_workers > 1 &&
	       (kind == KCHASE_LOCK_IRQSAVE || kind == KCHASE_LOCK_SPIN ||
		kind == KCHASE_LOCK_RWLOCK);
}

/* Has a thread been in one batch since before @since_ns, its thinking apart? */
static bool any_starves(const struct kchase_job *job, u64 since_ns)
{
	const struct kchase_worker *other;

	kchase_for_each_worker(other, job) {
		const struct kchase_locker *locker = other->data;
		u64 began_ns = READ_ONCE(locker->began_ns);

		if (began_ns && began_ns + locker->think_ns < since_ns)
			return true;
	}
	return false;
}

static noinline void kchase_lock_stand_back(struct kchase_worker *worker,
					    u64 since_ns, u64 from_ns)
{
	struct kchase_locker *locker = worker->data;
	u64 until_ns =
		from_ns + SPARE_NS +
		worker->job->nr_workers * (locker->hold_ns + TIMESLICE_NS);
	u64 now_ns, ns;

	do {
		usleep_range(NAP_US, 2 * NAP_US);
		now_ns = kchase_now(worker);
	} while (now_ns < until_ns && !READ_ONCE(worker->run->ending) &&
		 any_starves(worker->job, since_ns));
	if (kchase_window_clip(&worker->run->window, from_ns, now_ns, &ns))
		kchase_add(&locker->stood_back_ns, ns);
	kchase_note_rest(worker, now_ns);
	worker->gaps.seen_ns += kchase_span(from_ns, now_ns);
}

u64 kchase_lock_with_relief(struct kchase_worker *worker, u64 ops)
{
	struct kchase_locker *locker = worker->data;
	u64 now_ns = kchase_now(worker), since_ns = locker->looked_ns;

	if (unlikely(now_ns / LOOK_NS != since_ns / LOOK_NS)) {
		/* Its last look may have come late, or before a freeze. */
		since_ns = min(since_ns, kchase_span(LOOK_NS / 2, now_ns));
		locker->looked_ns = now_ns;
		if (any_starves(worker->job, since_ns)) {
			kchase_lock_stand_back(worker, since_ns, now_ns);
			now_ns = kchase_now(worker);
		}
	}
	WRITE_ONCE(locker->began_ns, now_ns);
	ops = kchase_lock_loop(worker->job)(worker, ops);
	WRITE_ONCE(locker->began_ns, 0);
	return ops;
}
