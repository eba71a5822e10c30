// SPDX-License-Identifier: GPL-2.0
/*
 * The yardstick for kchase's own cost: a chase in the L1 cache, a lock and unlock,
 * and a reading of the clock, with nothing else in their loops. Loading the module
 * runs one of them, and leaves the best of its samples in the parameter best_ps.
 */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#define ELEMENTS 64
#define STRIDE	 (256 / sizeof(void *))

/* What only __init code calls is otherwise compiled for size, and not for speed. */
#define __hot __attribute__((__hot__))

static char *loop = "chase";
module_param(loop, charp, 0444);
MODULE_PARM_DESC(loop, "chase, lock or clock");

static unsigned int samples = 8;
module_param(samples, uint, 0444);
MODULE_PARM_DESC(samples, "how many to take");

static unsigned int sample_ms = 50;
module_param(sample_ms, uint, 0444);
MODULE_PARM_DESC(sample_ms, "about how long each is");

static unsigned long best_ps = ULONG_MAX;
module_param(best_ps, ulong, 0444);
MODULE_PARM_DESC(best_ps, "the result");

static void *chain[ELEMENTS * STRIDE];
static DEFINE_RAW_SPINLOCK(spinlock);

static void **element(unsigned int i)
{
	/* A different line in each stride, to use every set of the cache. */
	return &chain[i * STRIDE + i / 16 * 8];
}

static noinline __hot void chase(u64 ops)
{
	void **link = element(0);
	int i;

	for (; ops; ops -= 128) {
#pragma GCC unroll 128
		for (i = 0; i < 128; i++)
			link = READ_ONCE(*link);
	}
}

static noinline __hot void lock_and_unlock(u64 ops)
{
	unsigned long flags;

	for (; ops; ops--) {
		raw_spin_lock_irqsave(&spinlock, flags);
		raw_spin_unlock_irqrestore(&spinlock, flags);
	}
}

static noinline __hot void read_clock(u64 ops)
{
	for (; ops; ops--)
		ktime_get_mono_fast_ns();
}

static u64 time_ps(u64 ops)
{
	u64 began_ns;

	cond_resched();
	began_ns = ktime_get_ns();
	if (!strcmp(loop, "lock"))
		lock_and_unlock(ops);
	else if (!strcmp(loop, "clock"))
		read_clock(ops);
	else
		chase(ops);
	return (ktime_get_ns() - began_ns) * 1000 / ops;
}

static int __init bare_init(void)
{
	unsigned int i;
	u64 ops;

	for (i = 0; i < ELEMENTS; i++)
		*element(i) = element((i * 37 + 11) % ELEMENTS);
	ops = round_up(sample_ms * 1000000000ULL / time_ps(1 << 18), 128);
	for (i = 0; i < samples; i++)
		best_ps = min_t(u64, best_ps, time_ps(ops));
	return 0;
}

static void __exit bare_exit(void)
{
}

module_init(bare_init);
module_exit(bare_exit);

MODULE_DESCRIPTION("Bare loops for the kchase benchmark");
MODULE_LICENSE("GPL");
