/* SPDX-License-Identifier: GPL-2.0 */
/* What a chase's set-up shares with its timed loops. */
#ifndef KMOD_CHASE_H
#define KMOD_CHASE_H

#include <kchase/chain.h>

#include "workload.h"

/**
 * struct kchase_chaser - one thread of a chase
 * @at: where it is on each of its chains
 * @sum: keeps the compiler from dropping work whose result nobody needs
 * @began: the tick in which its batch began
 * @length: of its chains, if they were walked
 * @hot: its chain, if the job has a hot part or its links are offsets
 * @turn: how often that part has moved
 * @cold: its next load is outside the hot part
 * @burst: loads until that changes
 * @bursts: loads in a row inside the hot part, and outside
 * @loop: what each batch runs
 */
struct kchase_chaser {
	void **at[KCHASE_MAX_PARALLEL];
	u64 sum;
	unsigned long began;
	u64 length;
	struct kchase_hot_chain hot;
	u64 turn;
	bool cold;
	u32 burst;
	u32 bursts[2];
	kchase_batch_fn *loop;
};

/* Returns the loop of a kind, or NULL if this processor cannot run it. */
kchase_batch_fn *kchase_chase_loop(const struct kchase_job *job);

#endif /* KMOD_CHASE_H */
