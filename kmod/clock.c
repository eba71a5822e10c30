// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/preempt.h>

#include "clock.h"

#define READS_PER_ROUND 128
#define ROUNDS		32
#define ENOUGH_STEPS	512

/* A clock that moves at the tick takes steps of a millisecond or more. */
#define COARSEST_NS (10 * NSEC_PER_USEC)

/* Covers the meter and cond_resched(), which take well under 100 ns. */
#define SHORTEST_BATCH_NS (20 * NSEC_PER_USEC)

void kchase_clock_probe(struct kchase_clock *clock)
{
	u64 step_ns = U64_MAX, round_ns = U64_MAX;
	unsigned int round, i, steps = 0;

	for (round = 0; round < ROUNDS && steps < ENOUGH_STEPS; round++) {
		u64 first, last;

		preempt_disable();
		first = kchase_clock_read(clock);
		last = first;
		for (i = 0; i < READS_PER_ROUND; i++) {
			u64 now = kchase_clock_read(clock);

			if (now > last) {
				step_ns = min(step_ns, now - last);
				last = now;
				steps++;
			}
		}
		preempt_enable();
		round_ns = min(round_ns, last - first);
	}
	clock->cost_ns = DIV_ROUND_UP(round_ns, READS_PER_ROUND);
	/* A clock that is slow to read is still a fine one. */
	if (steps < ENOUGH_STEPS && step_ns > COARSEST_NS)
		step_ns = KCHASE_NONE;
	clock->resolution_ns = step_ns;
}

void kchase_clock_choose(struct kchase_clock *clock)
{
	clock->raw = false;
	kchase_clock_probe(clock);
	if (clock->resolution_ns != KCHASE_NONE)
		return;
	clock->raw = true;
	kchase_clock_probe(clock);
}

u64 kchase_clock_batch_ns(const struct kchase_clock *clock)
{
	return max3((u64)SHORTEST_BATCH_NS, 400 * clock->cost_ns,
		    100 * clock->resolution_ns);
}
