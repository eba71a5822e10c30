// SPDX-License-Identifier: GPL-2.0
/* The timed loops of chase. Each has its own symbol, for perf to show. */
#ifdef CONFIG_X86
#include <linux/kernel.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>
#endif

#include "chase.h"

/* Loads between two branches, so that the loop's own cost does not show. */
#define UNROLLED 128
/*
 * Only steps within a cache are fast enough for a batch of this many. Slower ones
 * may each fault in the host, and hide the cost of looking at the time often.
 */
#define CACHED_STEPS  2048
#define WATCHED_STEPS 8
/* Rounds of work:N between two signs of progress. */
#define LONG_ROUNDS 16384

#ifdef __x86_64__
/* Adds up all of a 64-byte slot. Past the pointer it holds zeroes. */
static __always_inline void **sum_line(void **link, bool streaming)
{
	if (streaming)
		asm volatile("movntdqa (%0), %%xmm0\n\t"
			     "movntdqa 16(%0), %%xmm1\n\t"
			     "movntdqa 32(%0), %%xmm2\n\t"
			     "movntdqa 48(%0), %%xmm3"
			     :
			     : "r"(link));
	else
		asm volatile("movdqa (%0), %%xmm0\n\t"
			     "movdqa 16(%0), %%xmm1\n\t"
			     "movdqa 32(%0), %%xmm2\n\t"
			     "movdqa 48(%0), %%xmm3"
			     :
			     : "r"(link));
	/* The compiler keeps off these registers in kernel code. */
	asm volatile("paddq %%xmm1, %%xmm0\n\t"
		     "paddq %%xmm2, %%xmm0\n\t"
		     "paddq %%xmm3, %%xmm0\n\t"
		     "movq %%xmm0, %0"
		     : "=r"(link));
	return link;
}
#endif

/*
 * One link on. @kind is a constant, so only its own lines remain; and so is
 * @base, at 0, unless the links are offsets from it.
 */
static __always_inline void **follow(void **link, enum kchase_chase_kind kind,
				     unsigned long base)
{
	if (kind == KCHASE_CHASE_INCR) {
		u32 *count = (u32 *)(link + 1);

		WRITE_ONCE(*count, *count + 1);
	}
#ifdef __x86_64__
	if (kind == KCHASE_CHASE_T0)
		asm volatile("prefetcht0 %0" : : "m"(*link));
	if (kind == KCHASE_CHASE_T1)
		asm volatile("prefetcht1 %0" : : "m"(*link));
	if (kind == KCHASE_CHASE_T2)
		asm volatile("prefetcht2 %0" : : "m"(*link));
	if (kind == KCHASE_CHASE_NTA)
		asm volatile("prefetchnta %0" : : "m"(*link));
	if (kind == KCHASE_CHASE_MOVDQA || kind == KCHASE_CHASE_MOVNTDQA)
		return sum_line(link, kind == KCHASE_CHASE_MOVNTDQA);
#endif
	return READ_ONCE(*(void **)(base + (unsigned long)link));
}

static __always_inline void
step(void ***at, u32 chains, enum kchase_chase_kind kind, unsigned long base)
{
	u32 i;

#pragma GCC unroll 128
	for (i = 0; i < chains; i++)
		at[i] = follow(at[i], kind, base);
}

/* Not at the first tick, whose cost would then fall on a part of a batch. */
static __always_inline bool is_late(const struct kchase_chaser *chaser)
{
	return unlikely(kchase_tick() - READ_ONCE(chaser->began) > 1);
}

/*
 * Takes @steps along each of @chains, whose positions stay in registers. Returns
 * how many it took: with @watch, fewer if they turn out slow. It is unrolled
 * alike either way, since a prefetcher learns a stride for each load.
 */
static __always_inline u64 walk_part(struct kchase_chaser *chaser, u64 steps,
				     u32 chains, enum kchase_chase_kind kind,
				     unsigned long base, bool watch)
{
	const u32 block = chains <= 2 ? UNROLLED / chains : UNROLLED / 4;
	/* With more chains, each way out makes the compiler spill a position. */
	const u32 every = chains <= 8 ? WATCHED_STEPS : block;
	void **at[KCHASE_MAX_PARALLEL];
	u64 left = steps;
	u32 i;

#pragma GCC unroll 128
	for (i = 0; i < chains; i++)
		at[i] = chaser->at[i];
	for (; left >= block; left -= block) {
#pragma GCC unroll 128
		for (i = 1; i <= block; i++) {
			step(at, chains, kind, base);
			if (watch && i % every == 0 && is_late(chaser)) {
				left -= i;
				goto out;
			}
		}
	}
	while (left) {
		step(at, chains, kind, base);
		if (--left % every == 0 && watch && is_late(chaser))
			break;
	}
out:
#pragma GCC unroll 128
	for (i = 0; i < chains; i++)
		chaser->at[i] = at[i];
	return steps - left;
}

static __always_inline u64 walk_from(struct kchase_worker *worker, u64 steps,
				     u32 chains, enum kchase_chase_kind kind,
				     unsigned long base)
{
	struct kchase_chaser *chaser = worker->data;
	u64 done = 0;

	chaser->began = kchase_tick();
	if (steps < CACHED_STEPS)
		return walk_part(chaser, steps, chains, kind, base, true);
	do {
		done += walk_part(chaser,
				  min_t(u64, steps - done, CACHED_STEPS),
				  chains, kind, base, false);
		/* Ten chains leave no registers to carry anything over. */
		barrier();
	} while (done < steps && !is_late(chaser));
	return done;
}

static __always_inline u64 walk(struct kchase_worker *worker, u64 steps,
				u32 chains, enum kchase_chase_kind kind)
{
	return walk_from(worker, steps, chains, kind, 0);
}

/* Returns @next, but only once @last is known, so that no two loads overlap. */
static __always_inline void **after(void **last, void **next)
{
	unsigned long both = (unsigned long)last ^ (unsigned long)next;

	OPTIMIZER_HIDE_VAR(both);
	return (void **)(both ^ (unsigned long)last);
}

/* Goes by turns round the hot part and round the rest. */
static __always_inline u64 walk_hot(struct kchase_worker *worker, u64 steps,
				    enum kchase_chase_kind kind,
				    unsigned long base)
{
	struct kchase_chaser *chaser = worker->data;
	bool cold = chaser->cold;
	void **link = chaser->hot.at[cold], **other = chaser->hot.at[!cold];
	u32 burst = chaser->burst, i;
	u64 left = steps;

	chaser->began = kchase_tick();
	do {
		if (likely(left >= WATCHED_STEPS && burst >= WATCHED_STEPS)) {
#pragma GCC unroll 128
			for (i = 0; i < WATCHED_STEPS; i++)
				link = follow(link, kind, base);
			left -= WATCHED_STEPS;
			burst -= WATCHED_STEPS;
		} else if (burst) {
			link = follow(link, kind, base);
			left--;
			burst--;
		} else {
			void **last = link;

			link = after(last, other);
			other = last;
			cold = !cold;
			burst = chaser->bursts[cold];
		}
	} while (left && (left == steps || !is_late(chaser)));
	chaser->hot.at[cold] = link;
	chaser->hot.at[!cold] = other;
	chaser->cold = cold;
	chaser->burst = burst;
	return steps - left;
}

static unsigned long base_of(const struct kchase_worker *worker)
{
	const struct kchase_chaser *chaser = worker->data;

	return chaser->hot.base;
}

static noinline u64 kchase_chase_offsets(struct kchase_worker *worker, u64 ops)
{
	return walk_from(worker, ops, 1, KCHASE_CHASE_SIMPLE, base_of(worker));
}

static noinline u64 kchase_chase_hot(struct kchase_worker *worker, u64 ops)
{
	return walk_hot(worker, ops, KCHASE_CHASE_SIMPLE, 0);
}

static noinline u64 kchase_chase_hot_incr(struct kchase_worker *worker, u64 ops)
{
	return walk_hot(worker, ops, KCHASE_CHASE_INCR, 0);
}

static noinline u64 kchase_chase_hot_offsets(struct kchase_worker *worker,
					     u64 ops)
{
	return walk_hot(worker, ops, KCHASE_CHASE_SIMPLE, base_of(worker));
}

#define SINGLE_LOOP(name, kind)                                               \
	static noinline u64 kchase_chase_##name(struct kchase_worker *worker, \
						u64 ops)                      \
	{                                                                     \
		return walk(worker, ops, 1, KCHASE_CHASE_##kind);             \
	}

#define PARALLEL_LOOP(n)                                     \
	static noinline u64 kchase_chase_parallel##n(        \
		struct kchase_worker *worker, u64 ops)       \
	{                                                    \
		return walk(worker, DIV_ROUND_UP(ops, n), n, \
			    KCHASE_CHASE_SIMPLE) *           \
		       (n);                                  \
	}

SINGLE_LOOP(simple, SIMPLE);
SINGLE_LOOP(incr, INCR);
PARALLEL_LOOP(2);
PARALLEL_LOOP(3);
PARALLEL_LOOP(4);
PARALLEL_LOOP(5);
PARALLEL_LOOP(6);
PARALLEL_LOOP(7);
PARALLEL_LOOP(8);
PARALLEL_LOOP(9);
PARALLEL_LOOP(10);

/* An operation is the two loads from one cache line. */
static noinline u64 kchase_chase_critword2(struct kchase_worker *worker,
					   u64 ops)
{
	return walk(worker, ops, 2, KCHASE_CHASE_SIMPLE);
}

static __always_inline u64 compute(u64 sum, u32 rounds)
{
	u32 round;

	for (round = 0; round < rounds; round++) {
		sum ^= round;
		OPTIMIZER_HIDE_VAR(sum);
	}
	return sum;
}

static __always_inline u64 work(struct kchase_worker *worker, u64 ops,
				u32 long_parts, u32 rounds)
{
	struct kchase_chaser *chaser = worker->data;
	u64 piece = ops < CACHED_STEPS ? 4 * WATCHED_STEPS : CACHED_STEPS;
	void **link = chaser->at[0];
	u64 sum = chaser->sum, done = 0;
	u32 part;

	chaser->began = kchase_tick();
	do {
		u64 end = min(ops, done + piece);

		for (; done < end; done++) {
			sum += (unsigned long)link;
			link = READ_ONCE(*link);
			sum = compute(sum, rounds);
			for (part = 0; part < long_parts; part++) {
				sum = compute(sum, LONG_ROUNDS);
				kchase_note_progress(worker,
						     kchase_now(worker));
			}
		}
	} while (done < ops && !is_late(chaser));
	chaser->at[0] = link;
	chaser->sum = sum;
	return done;
}

/* The work starts from one load's result, and can overlap the next load. */
static noinline u64 kchase_chase_work(struct kchase_worker *worker, u64 ops)
{
	u32 rounds = KNOB_ARG(worker->job->knobs, KIND);

	if (rounds < LONG_ROUNDS)
		return work(worker, ops, 0, rounds);
	return work(worker, ops, rounds / LONG_ROUNDS, rounds % LONG_ROUNDS);
}

#ifdef __x86_64__
SINGLE_LOOP(t0, T0);
SINGLE_LOOP(t1, T1);
SINGLE_LOOP(t2, T2);
SINGLE_LOOP(nta, NTA);
#endif

#ifdef CONFIG_X86
static __always_inline u64 walk_simd(struct kchase_worker *worker, u64 ops,
				     enum kchase_chase_kind kind)
{
	kernel_fpu_begin();
	ops = walk(worker, ops, 1, kind);
	kernel_fpu_end();
	return ops;
}

static noinline u64 kchase_chase_movdqa(struct kchase_worker *worker, u64 ops)
{
	return walk_simd(worker, ops, KCHASE_CHASE_MOVDQA);
}

static noinline u64 kchase_chase_movntdqa(struct kchase_worker *worker, u64 ops)
{
	return walk_simd(worker, ops, KCHASE_CHASE_MOVNTDQA);
}
#endif

static kchase_batch_fn *const loops[KCHASE_NR_CHASE_KINDS] = {
	[KCHASE_CHASE_SIMPLE] = kchase_chase_simple,
	[KCHASE_CHASE_WORK] = kchase_chase_work,
	[KCHASE_CHASE_INCR] = kchase_chase_incr,
	[KCHASE_CHASE_PARALLEL2] = kchase_chase_parallel2,
	[KCHASE_CHASE_PARALLEL2 + 1] = kchase_chase_parallel3,
	[KCHASE_CHASE_PARALLEL2 + 2] = kchase_chase_parallel4,
	[KCHASE_CHASE_PARALLEL2 + 3] = kchase_chase_parallel5,
	[KCHASE_CHASE_PARALLEL2 + 4] = kchase_chase_parallel6,
	[KCHASE_CHASE_PARALLEL2 + 5] = kchase_chase_parallel7,
	[KCHASE_CHASE_PARALLEL2 + 6] = kchase_chase_parallel8,
	[KCHASE_CHASE_PARALLEL2 + 7] = kchase_chase_parallel9,
	[KCHASE_CHASE_PARALLEL10] = kchase_chase_parallel10,
	/* Its chain is what differs. */
	[KCHASE_CHASE_CRITWORD] = kchase_chase_simple,
	[KCHASE_CHASE_CRITWORD2] = kchase_chase_critword2,
#ifdef __x86_64__
	[KCHASE_CHASE_T0] = kchase_chase_t0,
	[KCHASE_CHASE_T1] = kchase_chase_t1,
	[KCHASE_CHASE_T2] = kchase_chase_t2,
	[KCHASE_CHASE_NTA] = kchase_chase_nta,
#endif
#ifdef CONFIG_X86
	[KCHASE_CHASE_MOVDQA] = kchase_chase_movdqa,
	[KCHASE_CHASE_MOVNTDQA] = kchase_chase_movntdqa,
#endif
};

kchase_batch_fn *kchase_chase_loop(const struct kchase_job *job)
{
	u64 kind = KNOB(job->knobs, KIND);
	bool hot = KNOB(job->knobs, HOT);

	if (KNOB(job->knobs, FILL) == KCHASE_FILL_DUP)
		return hot ? kchase_chase_hot_offsets : kchase_chase_offsets;
	if (hot)
		return kind == KCHASE_CHASE_INCR ? kchase_chase_hot_incr :
						   kchase_chase_hot;
#ifdef CONFIG_X86
	if (kind == KCHASE_CHASE_MOVNTDQA && !boot_cpu_has(X86_FEATURE_XMM4_1))
		return NULL;
#endif
	return loops[kind];
}
