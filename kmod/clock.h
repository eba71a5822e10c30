/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that a run measures with, chosen by trial when the run starts. */
#ifndef KMOD_CLOCK_H
#define KMOD_CLOCK_H

#include <linux/ktime.h>
#include <linux/sched/clock.h>

#include <kchase/meter.h>
#include <kchase/result.h>

/*
 * ktime_get() would spin while the host has descheduled the vCPU that updates
 * the time, and so spread one vCPU's stall to all. The "fast" reader never
 * waits, at the price of stepping back by a few nanoseconds now and then.
 */
static __always_inline u64 kchase_clock_read(const struct kchase_clock *clock)
{
	return clock->raw ? sched_clock() : ktime_get_mono_fast_ns();
}

/* Measures the resolution and the cost of the clock that @clock->raw names. */
void kchase_clock_probe(struct kchase_clock *clock);

/* Prefers CLOCK_MONOTONIC, unless that only moves at the tick. */
void kchase_clock_choose(struct kchase_clock *clock);

/* The least time for which a batch keeps the cost of its timing under 1%. */
u64 kchase_clock_batch_ns(const struct kchase_clock *clock);

#endif /* KMOD_CLOCK_H */
