// SPDX-License-Identifier: GPL-2.0
/* The timed loops of lock, and the time that they find lost. */
#include "lock_kinds.h"

/* More readings in a row with no advance than any clock that a run starts with gives. */
#define STANDSTILL_READINGS 16384

#ifdef __x86_64__

static noinline u64 kchase_lock_set_watch(struct kchase_worker *worker,
					  struct kchase_watch *watch,
					  u64 cycles)
{
	kchase_watch_set(watch, cycles, kchase_now(worker));
	return watch->set_ns;
}

/* Unless it is @ordered, the reading may pass the cache misses before it. */
static __always_inline u64 read_watch(struct kchase_worker *worker,
				      struct kchase_locker *locker,
				      bool ordered)
{
	u64 low, high, now_ns;

	if (ordered)
		asm volatile("lfence");
	asm volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
	if (likely(kchase_watch_tell(&locker->watch, high << 32 | low,
				     &now_ns)))
		return now_ns;
	return kchase_lock_set_watch(worker, &locker->watch, high << 32 | low);
}

#else

static __always_inline u64 read_watch(struct kchase_worker *worker,
				      struct kchase_locker *locker,
				      bool ordered)
{
	return kchase_now(worker);
}

#endif

/*
 * Counts the time from @from_ns to @to_ns as lost, less what was outside the
 * window and what a reader that held @lock at the same time has counted.
 * Returns how much that is.
 */
static u64 count_loss(struct kchase_worker *worker, struct kchase_lock *lock,
		      struct kchase_loss *loss, u64 from_ns, u64 to_ns)
{
	s64 counted_ns = atomic64_read(&lock->counted_ns);
	u64 ns;

	do {
		if (counted_ns >= to_ns)
			return 0;
	} while (!atomic64_try_cmpxchg(&lock->counted_ns, &counted_ns, to_ns));
	if (!kchase_window_clip(&worker->run->window,
				max_t(u64, from_ns, counted_ns), to_ns, &ns))
		return 0;
	kchase_add(&loss->events, 1);
	kchase_add(&loss->ns, ns);
	return ns;
}

static noinline void kchase_lock_count_overrun(struct kchase_worker *worker,
					       struct kchase_lock *lock,
					       u64 due_ns, u64 now_ns)
{
	struct kchase_locker *locker = worker->data;
	struct kchase_delay delay = { due_ns, now_ns,
				      .role = KCHASE_ROLE_HOLDER };

	delay.lost_ns =
		count_loss(worker, lock, &locker->holder, due_ns, now_ns);
	locker->found[locker->nr_found++] = delay;
}

/* Was a thread that is now through, at @now_ns, slow to take the free @lock? */
static bool was_late(const struct kchase_worker *worker,
		     const struct kchase_lock *lock, u64 now_ns)
{
	const struct kchase_locker *locker = worker->data;
	u64 free_ns = READ_ONCE(lock->released_ns);

	return locker->asked_ns < free_ns &&
	       kchase_span(free_ns, now_ns) > locker->threshold_ns &&
	       free_ns < READ_ONCE(worker->run->window.end_ns) &&
	       worker->run->environment.clock_coherent;
}

/*
 * Judges a wait for @lock that is over the threshold at @now_ns, when the thread
 * has @got it or not. Time spent behind others is theirs to count, and has no
 * length. It is a gap if they lost some, or if no queue explains it.
 */
static noinline void kchase_lock_count_wait(struct kchase_worker *worker,
					    struct kchase_lock *lock, bool got,
					    u64 now_ns)
{
	struct kchase_locker *locker = worker->data;
	struct kchase_delay delay = {
		.from_ns = locker->asked_ns,
		.to_ns = now_ns,
		.asked_ns = locker->asked_ns,
		.role = locker->ordered ? KCHASE_ROLE_BEHIND :
					  KCHASE_ROLE_WAITER,
	};

	if (worker->job->nr_workers == 1 ||
	    KNOB(worker->job->knobs, KIND) == KCHASE_LOCK_ATOMIC) {
		/* There was nobody to wait for. */
		delay.role = KCHASE_ROLE_NONE;
		kchase_window_clip(&worker->run->window, delay.from_ns, now_ns,
				   &delay.lost_ns);
	} else if (got && was_late(worker, lock, now_ns)) {
		delay.from_ns = READ_ONCE(lock->released_ns);
		delay.lost_ns = count_loss(worker, lock, &locker->waiter,
					   delay.from_ns, now_ns);
		if (locker->ordered)
			delay.role = KCHASE_ROLE_NEXT;
	} else if (atomic64_read(&lock->counted_ns) <= locker->asked_ns &&
		   now_ns - locker->asked_ns <= locker->queue_ns) {
		return;
	}
	locker->found[locker->nr_found++] = delay;
}

/* Inside the lock, this would delay every waiter, and so make more gaps. */
static noinline void kchase_lock_keep_gaps(struct kchase_worker *worker)
{
	struct kchase_locker *locker = worker->data;
	u32 i;

	for (i = 0; i < locker->nr_found; i++)
		kchase_gap_add(worker, &locker->found[i]);
	locker->nr_found = 0;
	locker->left_ns = 0;
}

static noinline void kchase_lock_count_violation(struct kchase_worker *worker)
{
	struct kchase_locker *locker = worker->data;
	u64 now_ns = kchase_now(worker), ns;

	if (kchase_window_clip(&worker->run->window, now_ns, now_ns, &ns))
		kchase_add(&locker->violations, 1);
}

static __always_inline void touch_lines(struct kchase_lock *lock, u32 lines,
					bool read)
{
	u64 *line = &lock->line;

	for (; lines; lines--, line += L1_CACHE_BYTES / sizeof(*line)) {
		u64 value = READ_ONCE(*line);

		if (!read)
			WRITE_ONCE(*line, value + 1);
	}
}

/*
 * Returns the time, a hold after @from_ns. A clock that the kernel has swapped for
 * a coarse one may need the very interrupt that this CPU or a waiter's has
 * masked, so this also returns if time stands still.
 *
 * No cpu_relax(): the host must not take the holder for a waiter.
 */
static __always_inline u64 stay_for(struct kchase_worker *worker,
				    struct kchase_locker *locker, u64 from_ns)
{
	u64 due_ns = from_ns + locker->hold_ns, now_ns = from_ns,
	    noted_ns = from_ns;
	u32 same = 0;

	while (now_ns < due_ns && same < STANDSTILL_READINGS) {
		u64 last_ns = now_ns;

		kchase_note_waiting(worker, &noted_ns, now_ns);
		now_ns = max(read_watch(worker, locker, false), last_ns);
		same = now_ns == last_ns ? same + 1 : 0;
	}
	return now_ns;
}

/* Writes the lines, and then holds on. With @timed, returns when that was over. */
static __always_inline u64 work_inside(struct kchase_worker *worker,
				       struct kchase_locker *locker,
				       struct kchase_lock *lock, bool read,
				       bool timed, u64 got_ns)
{
	touch_lines(lock, locker->lines, read);
	if (!locker->hold_ns)
		return timed && locker->lines ?
			       read_watch(worker, locker, false) :
			       got_ns;
	if (locker->lines) {
		/* The stores must be done, or the hold would hide their misses. */
		smp_mb();
	}
	return stay_for(worker, locker,
			timed && !locker->lines ?
				got_ns :
				read_watch(worker, locker, true));
}

/*
 * All that is done inside the lock. With @timed, @got_ns is when it was taken.
 * A @plain hold is empty: it checks for exclusion, and no more.
 */
static __always_inline void hold(struct kchase_worker *worker,
				 struct kchase_locker *locker,
				 struct kchase_lock *lock, bool read,
				 bool timed, bool plain, u64 got_ns)
{
	bool intruder = READ_ONCE(lock->owner);
	u64 now_ns = 0, due_ns = got_ns + locker->hold_ns;

	if (!read)
		WRITE_ONCE(lock->owner, worker);
	if (!plain)
		now_ns = work_inside(worker, locker, lock, read, timed, got_ns);
	if (timed) {
		worker->gaps.seen_ns = now_ns;
		if (unlikely(now_ns > due_ns + locker->threshold_ns))
			kchase_lock_count_overrun(worker, lock, due_ns, now_ns);
		WRITE_ONCE(lock->released_ns, now_ns);
		locker->left_ns = now_ns;
	}
	if (unlikely(intruder || (!plain && READ_ONCE(lock->owner) !=
						    (read ? NULL : worker))))
		kchase_lock_count_violation(worker);
	if (!read)
		WRITE_ONCE(lock->owner, NULL);
}

/* Takes, holds and drops @lock. Returns false if the waiter gave up. */
static __always_inline bool acquire(struct kchase_worker *worker,
				    struct kchase_locker *locker,
				    struct kchase_lock *lock, u32 kind,
				    bool timed, bool plain)
{
	bool shared = kind == KCHASE_LOCK_RWLOCK || kind == KCHASE_LOCK_RWSEM;
	bool read = shared && kchase_random_below(&locker->random, 100) <
				      locker->read_share;
	unsigned long flags = 0;
	u64 got_ns = 0;

	if (!kchase_lock_take(&lock->word, kind, read, &flags))
		return false;
	if (timed)
		got_ns = read_watch(worker, locker, true);
	if (timed && unlikely(got_ns > locker->asked_ns + locker->threshold_ns))
		kchase_lock_count_wait(worker, lock, true, got_ns);
	if (kind != KCHASE_LOCK_ATOMIC)
		hold(worker, locker, lock, read, timed, plain, got_ns);
	else if (timed)
		worker->gaps.seen_ns = got_ns;
	kchase_lock_drop(&lock->word, kind, read, flags);
	if (timed)
		kchase_time_op(worker, locker->asked_ns, got_ns);
	if (timed && unlikely(locker->nr_found))
		kchase_lock_keep_gaps(worker);
	return true;
}

static __always_inline struct kchase_lock *
next_lock(struct kchase_worker *worker, struct kchase_locker *locker,
	  bool timed)
{
	struct kchase_lock *lock = locker->abandoned;

	if (unlikely(lock)) {
		locker->abandoned = NULL;
		return lock;
	}
	if (locker->think_ns) {
		kchase_think(worker, locker->think_ns);
		locker->left_ns = 0;
	}
	lock = locker->locks;
	if (locker->nr_locks > 1)
		lock = locker->locks +
		       kchase_random_below(&locker->random, locker->nr_locks) *
			       locker->lock_bytes;
	if (timed)
		locker->asked_ns = locker->left_ns ?:
					   read_watch(worker, locker, true);
	if (timed && !locker->left_ns)
		kchase_check_gap(worker, locker->think_ns, locker->asked_ns);
	return lock;
}

static __always_inline u64 contend(struct kchase_worker *worker, u64 ops,
				   u32 kind, bool timed, bool plain)
{
	struct kchase_locker *locker = worker->data;
	struct kchase_lock *lock = locker->locks;
	unsigned long tick = kchase_tick();
	u64 left = ops;

	locker->left_ns = 0;
	do {
		if (!plain)
			lock = next_lock(worker, locker, timed);
		if (!acquire(worker, locker, lock, kind, timed, plain)) {
			locker->abandoned = lock;
			break;
		}
	} while (--left && kchase_tick() == tick);
	return ops - left;
}

/* One thread can neither be kept waiting nor meet another inside. */
static __always_inline u64 take_alone(struct kchase_lock *lock, u64 ops,
				      u32 kind)
{
	unsigned long flags = 0;
	u64 left;

	for (left = ops; left; left--)
		if (kchase_lock_take(&lock->word, kind, false, &flags))
			kchase_lock_drop(&lock->word, kind, false, flags);
	return ops;
}

static __always_inline u64 contend_untimed(struct kchase_worker *worker,
					   u64 ops, u32 kind)
{
	const struct kchase_locker *locker = worker->data;

	if (locker->hold_ns || locker->think_ns || locker->lines ||
	    locker->nr_locks > 1)
		return contend(worker, ops, kind, false, false);
	if (worker->job->nr_workers == 1 && !locker->read_share)
		return take_alone(locker->locks, ops, kind);
	return contend(worker, ops, kind, false, true);
}

#define LOCK_LOOP(name, kind)                                                \
	static noinline u64 kchase_lock_##name(struct kchase_worker *worker, \
					       u64 ops)                      \
	{                                                                    \
		return KNOB(worker->job->knobs, TIMING) ?                    \
			       contend(worker, ops, kind, true, false) :     \
			       contend_untimed(worker, ops, kind);           \
	}

LOCK_LOOP(irqsave, KCHASE_LOCK_IRQSAVE);
LOCK_LOOP(spin, KCHASE_LOCK_SPIN);
LOCK_LOOP(ticket, KCHASE_LOCK_TICKET);
LOCK_LOOP(tas, KCHASE_LOCK_TAS);
LOCK_LOOP(rwlock, KCHASE_LOCK_RWLOCK);
LOCK_LOOP(mutex, KCHASE_LOCK_MUTEX);
LOCK_LOOP(rwsem, KCHASE_LOCK_RWSEM);
LOCK_LOOP(atomic, KCHASE_LOCK_ATOMIC);
LOCK_LOOP(broken, KCHASE_LOCK_BROKEN);

kchase_batch_fn *kchase_lock_loop(const struct kchase_job *job)
{
	static kchase_batch_fn *const loops[KCHASE_NR_LOCK_KINDS] = {
		[KCHASE_LOCK_IRQSAVE] = kchase_lock_irqsave,
		[KCHASE_LOCK_SPIN] = kchase_lock_spin,
		[KCHASE_LOCK_TICKET] = kchase_lock_ticket,
		[KCHASE_LOCK_TAS] = kchase_lock_tas,
		[KCHASE_LOCK_RWLOCK] = kchase_lock_rwlock,
		[KCHASE_LOCK_MUTEX] = kchase_lock_mutex,
		[KCHASE_LOCK_RWSEM] = kchase_lock_rwsem,
		[KCHASE_LOCK_ATOMIC] = kchase_lock_atomic,
		[KCHASE_LOCK_BROKEN] = kchase_lock_broken,
	};

	return loops[KNOB(job->knobs, KIND)];
}

/* A waiter that is still starving has the longest wait of all. */
void kchase_lock_pass_end(struct kchase_worker *worker, u64 now_ns)
{
	struct kchase_locker *locker = worker->data;

	if (!KNOB(worker->job->knobs, TIMING))
		return;
	if (!locker->abandoned) {
		kchase_check_gap(worker, 0, now_ns);
		return;
	}
	if (now_ns > locker->asked_ns + locker->threshold_ns)
		kchase_lock_count_wait(worker, locker->abandoned, false,
				       now_ns);
	kchase_lock_keep_gaps(worker);
	kchase_time_op(worker, locker->asked_ns, now_ns);
	locker->asked_ns = now_ns;
}
