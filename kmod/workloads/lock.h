/* SPDX-License-Identifier: GPL-2.0 */
/* What a lock's set-up shares with its timed loops. */
#ifndef KMOD_LOCK_H
#define KMOD_LOCK_H

#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#include <kchase/watch.h>

#include "workload.h"

union kchase_lock_word {
	/* Raw, so that it spins on PREEMPT_RT too. */
	raw_spinlock_t spin;
	struct {
		atomic_t next;
		atomic_t serving;
	} ticket;
	atomic_t flag;
	rwlock_t rwlock;
	/* The lock under test; it guards nothing but the job's own lines. */
	struct mutex mutex;
	struct rw_semaphore rwsem;
};

/**
 * struct kchase_lock - one lock, and what its holders leave for the next
 * @word: the lock itself, alone on the line that waiters spin on
 * @line: the start of the lines that a holder writes
 * @owner: the writer inside, or NULL; anything else seen there is a violation
 * @released_ns: when it was last let go
 * @counted_ns: lost time up to here has been counted
 *
 * The last three are on the first of those lines, and so add no line to a hold.
 */
struct kchase_lock {
	union kchase_lock_word word;

	u64 line __aligned(KCHASE_APART);
	struct kchase_worker *owner;
	u64 released_ns;
	atomic64_t counted_ns;
};

struct kchase_loss {
	u64 events;
	u64 ns;
};

/**
 * struct kchase_locker - one thread of the job
 * @locks: the first lock
 * @lock_bytes: from one lock to the next
 * @nr_locks: a knob, like the next five
 * @lines: written in each hold
 * @read_share: percentage of reads
 * @hold_ns: time inside
 * @think_ns: time outside
 * @threshold_ns: a longer delay is a preemption
 * @queue_ns: a longer wait is more than the others' holds and handoffs explain
 * @ordered: waiters queue, so a free lock is one thread's to take
 * @random: picks locks and reads
 * @abandoned: the lock that it gave up on, to go back to
 * @asked_ns: when it first asked for the lock that it wants
 * @left_ns: when its last hold ended, if it has done nothing since; else 0
 * @watch: its clock
 * @nr_found: the gaps that it has met in this acquisition
 * @found: those, to be kept once the lock is free
 * @holder: holds that overran
 * @waiter: handovers that were late
 * @violations: times that it found another thread inside
 * @looked_ns: when it last looked for a starving waiter
 * @stood_back_ns: the time for which it has left the lock to one
 * @began_ns: when its batch began, if it is in one and may starve; else 0
 */
struct kchase_locker {
	void *locks;
	size_t lock_bytes;
	u32 nr_locks;
	u32 lines;
	u32 read_share;
	u64 hold_ns;
	u64 think_ns;
	u64 threshold_ns;
	u64 queue_ns;
	bool ordered;
	u64 random;
	struct kchase_lock *abandoned;
	u64 asked_ns;
	u64 left_ns;
	struct kchase_watch watch;
	u32 nr_found;
	struct kchase_delay found[2];
	struct kchase_loss holder;
	struct kchase_loss waiter;
	u64 violations;
	u64 looked_ns;
	u64 stood_back_ns;
	u64 began_ns;
};

/* lock_loops.c */
kchase_batch_fn *kchase_lock_loop(const struct kchase_job *job);

/* lock_loops.c: the window has ended, perhaps in a wait. */
void kchase_lock_pass_end(struct kchase_worker *worker, u64 now_ns);

/* lock_relief.c: can a waiter of @job starve where it cannot give up? */
bool kchase_lock_can_starve(const struct kchase_job *job);

/* lock_relief.c: a batch of that loop, after standing back for any that does. */
u64 kchase_lock_with_relief(struct kchase_worker *worker, u64 ops);

#endif /* KMOD_LOCK_H */
