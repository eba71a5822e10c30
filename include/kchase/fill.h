/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an arena holds beside its links, for hosts that compress or merge pages. */
#ifndef KCHASE_FILL_H
#define KCHASE_FILL_H

#include <kchase/knob.h>

/* The page of a host, whatever the guest's is. */
#define KCHASE_FILL_BLOCK 4096

/**
 * struct kchase_fill - the contents of one arena
 * @random_words: at the start of each block; zeroes follow
 * @alike_percent: the share of blocks that depend on @seed alone
 * @seed: the same in all guests of a fleet
 * @salt: different in each, for the other blocks
 */
struct kchase_fill {
	u32 random_words;
	u32 alike_percent;
	u64 seed;
	u64 salt;
};

/* Chooses the default fill, or refuses one that a chase's links leave no room for. */
int kchase_fill_settle(struct kchase_settings *job, struct kchase_error *error);

/* Works out the fill of a settled @job, unless that is sparse. */
void kchase_fill_init(struct kchase_fill *fill,
		      const struct kchase_settings *job, u64 seed, u64 salt);

/* Writes the arena's block number @index. */
void kchase_fill_block(const struct kchase_fill *fill, u64 *block, u64 index);

#endif /* KCHASE_FILL_H */
