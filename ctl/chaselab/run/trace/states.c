// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/trace/states.h"

#define MAX_STATES (1U << 18)

/*
 * A vCPU can exit a million times a second. If its last RATE_STATES came so fast
 * that the ring would not last for REACH_NS, exits under BRIEF_NS are only added
 * up, over SUM_NS at a time.
 */
#define RATE_STATES 32
#define REACH_NS    (4000 * NSEC_PER_MSEC)
#define BRIEF_NS    (20 * NSEC_PER_USEC)
#define SUM_NS	    NSEC_PER_MSEC

void states_init(struct states *states, unsigned int vcpus)
{
	states->size = CLAMP(STATES_MAX_BYTES / sizeof(struct state) / vcpus, 2,
			     MAX_STATES);
	states->ring = g_new(struct state, states->size);
	states->ring[0] = (struct state){ .label = LABEL_UNSEEN };
	states->first = 0;
	states->count = 1;
	states->lap = 0;
	states->hurry_ns = REACH_NS * RATE_STATES / states->size;
}

void states_clear(struct states *states)
{
	g_free(states->ring);
}

static bool is_hurried(const struct states *states, u64 now_ns)
{
	return states->count - states->first >= RATE_STATES &&
	       now_ns - states_at(states, states->count - RATE_STATES)
				       ->start_ns <
		       states->hurry_ns;
}

/* The vCPU is back in the guest. Returns true if its exit is now part of a sum. */
static bool sum_exit(struct states *states, const struct labels *labels,
		     u64 now_ns)
{
	const struct state *exit = states_last(states);
	enum cause cause = labels->all[exit->label].cause;
	u64 length_ns = now_ns - exit->start_ns;
	struct state *run;

	if ((cause != CAUSE_IN_HOST && cause != CAUSE_PAGE_FAULT) ||
	    length_ns >= BRIEF_NS || exit->yielded_to ||
	    !is_hurried(states, now_ns))
		return false;
	run = states_at(states, states->count - 2);
	if (run->label != LABEL_RUNNING || now_ns - run->start_ns > SUM_NS)
		return false;
	*(cause == CAUSE_IN_HOST ? &run->exits_ns : &run->faults_ns) +=
		length_ns;
	states->count--;
	return true;
}

void states_add(struct states *states, const struct labels *labels,
		u64 start_ns, u16 label)
{
	if (label == LABEL_RUNNING && sum_exit(states, labels, start_ns))
		return;
	if (states->count - states->first == states->size)
		states->first++;
	if (states->count == states->lap + states->size)
		states->lap = states->count;
	*states_at(states, states->count++) =
		(struct state){ .start_ns = start_ns, .label = label };
}

u64 states_find(const struct states *states, u64 time_ns)
{
	u64 low = states->count - 1, high = states->count, back;

	/* A gap is recent, and the older states have left the cache. */
	for (back = 1;
	     low > states->first && states_at(states, low)->start_ns > time_ns;
	     back *= 2) {
		high = low;
		low -= MIN(back, low - states->first);
	}
	while (high - low > 1) {
		u64 middle = low + (high - low) / 2;

		*(states_at(states, middle)->start_ns <= time_ns ?
			  &low :
			  &high) = middle;
	}
	return low;
}
