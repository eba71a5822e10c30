/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one vCPU has done lately, kept until its guest reports the gaps. */
#ifndef TRACE_STATES_H
#define TRACE_STATES_H

#include "run/trace/labels.h"

/* For all vCPUs together. */
#define STATES_MAX_BYTES (128U << 20)

/**
 * struct state - a time in which a vCPU did one thing; it ends with the next
 * @start_ns: its start
 * @faults_ns: of LABEL_RUNNING, what brief page faults took at unknown places
 * @exits_ns: the same for other brief exits
 * @label: what it did
 * @yielded_to: another vCPU yielded to this one at @start_ns
 * @target: if so, the enum yield_target that this one is known to have been
 */
struct state {
	u64 start_ns;
	u32 faults_ns;
	u32 exits_ns;
	u16 label;
	bool yielded_to;
	u8 target;
};

/*
 * @ring has @size states. Of the @count so far, those from @first on are kept. The
 * one at its start is number @lap. Several that come within @hurry_ns are too many.
 */
struct states {
	struct state *ring;
	u64 size;
	u64 first;
	u64 count;
	u64 lap;
	u64 hurry_ns;
};

/* For one of @vcpus. It starts with LABEL_UNSEEN, at 0. */
void states_init(struct states *states, unsigned int vcpus);
void states_clear(struct states *states);

static inline struct state *states_at(const struct states *states, u64 index)
{
	return &states->ring[index - states->lap +
			     (index < states->lap ? states->size : 0)];
}

static inline struct state *states_last(const struct states *states)
{
	return states_at(states, states->count - 1);
}

/* Starts a state, which is no earlier than the last. */
void states_add(struct states *states, const struct labels *labels,
		u64 start_ns, u16 label);

/* The index of the state at @time_ns, or else of the oldest. */
u64 states_find(const struct states *states, u64 time_ns);

#endif /* TRACE_STATES_H */
