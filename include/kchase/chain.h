/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pointer chains, built in place.
 *
 * The arena is a row of elements, a stride apart, in groups of one TLB locality.
 * The stride is cut into slots, and a lane owns one slot of every element. A
 * chain is one lane or, if it is "longer", several lanes that it laps in turn.
 *
 * Sattolo's shuffle makes each lane of each group a uniformly random cycle. The
 * same shuffle over one link of each group then joins the groups into a single
 * cycle. Both work on the pointers themselves, so nothing is kept on the side.
 *
 * With a hot part, the groups are first joined into regions of that size, and
 * the regions into a ring. Exchanging two links then cuts a region out of the
 * ring as a cycle of its own, and exchanging them again puts it back.
 */
#ifndef KCHASE_CHAIN_H
#define KCHASE_CHAIN_H

#include <kchase/knob.h>

#define KCHASE_CHUNK_SHIFT 21
#define KCHASE_CHUNK_BYTES (1ULL << KCHASE_CHUNK_SHIFT)

/* The position of a lane's slot repeats after this many elements. */
#define KCHASE_MIXERS 64

/**
 * struct kchase_chains - the layout of all chains in one arena
 * @chunks: the address of each KCHASE_CHUNK_BYTES of the arena
 * @offset: of the first element in the arena
 * @stride: bytes between elements
 * @nr_groups: groups in the arena
 * @group_len: elements in a group
 * @region_groups: groups in a region; a short one at the end has the rest
 * @region_step: the ring takes the whole regions in steps of this many
 * @nr_chains: chains
 * @laps: lanes of each chain
 * @nr_slots: slots in the stride
 * @slot_bytes: size of a slot
 * @ordered: follow address order, and do not mix the slots
 * @seed: decides everything random
 * @mixer: lane L of element E has slot (L * step + first) % nr_slots, with the
 *         mixer number E % KCHASE_MIXERS
 */
struct kchase_chains {
	void *const *chunks;
	u64 offset;
	u64 stride;
	u64 nr_groups;
	u64 group_len;
	u64 region_groups;
	u64 region_step;
	u32 nr_chains;
	u32 laps;
	u32 nr_slots;
	u32 slot_bytes;
	bool ordered;
	u64 seed;
	struct {
		u32 step;
		u32 first;
	} mixer[KCHASE_MIXERS];
};

/**
 * struct kchase_pacer - lets long work show progress and be stopped
 * @tick: gets the links handled since the last call; false stops the work
 * @context: passed to @tick
 * @pending: links not yet reported; starts at 0
 */
struct kchase_pacer {
	bool (*tick)(void *context, u64 links);
	void *context;
	u64 pending;
};

static inline void *kchase_chunks_at(void *const *chunks, u64 offset)
{
	return (char *)chunks[offset >> KCHASE_CHUNK_SHIFT] +
	       (offset & (KCHASE_CHUNK_BYTES - 1));
}

/* Lays out the chains of a settled chase job, all but @chains->chunks. */
void kchase_chains_init(struct kchase_chains *chains,
			const struct kchase_settings *job, u64 seed);

/* The number of links in each chain. */
u64 kchase_chain_length(const struct kchase_chains *chains);

/* Where @chain starts. */
void **kchase_chain_head(const struct kchase_chains *chains, u32 chain);

/*
 * Each function below returns false if the pacer stopped it.
 *
 * First pass: shuffles share number @part of @parts of the groups. The parts
 * may run at once, and the result does not depend on how many there are. The
 * rest of each link's slot is zeroed; the arena's other bytes are left alone.
 */
bool kchase_chains_shuffle(const struct kchase_chains *chains, u32 part,
			   u32 parts, struct kchase_pacer *pacer);

/* Second pass, once the first is complete: makes @chain a single cycle. */
bool kchase_chain_join(const struct kchase_chains *chains, u32 chain,
		       struct kchase_pacer *pacer);

/*
 * Gives each link of a joined chain a second word, @distance bytes on. With
 * @in_line the chain passes through both words; without, the second words are a
 * chain of their own beside the first.
 */
bool kchase_chain_double(const struct kchase_chains *chains, u32 chain,
			 u32 distance, bool in_line,
			 struct kchase_pacer *pacer);

/* Turns each link of a joined chain into its distance from @base. */
bool kchase_chain_rebase(const struct kchase_chains *chains, u32 chain,
			 unsigned long base, struct kchase_pacer *pacer);

/* Counts the links from @head back to it, giving up once past @limit. */
bool kchase_chain_count(void *const *head, u64 limit, u64 *length,
			struct kchase_pacer *pacer);

/**
 * struct kchase_hot_chain - a chain with one region cut out of it
 * @base: what its links are offsets from, or 0
 * @place: of that region in the ring, or KCHASE_NONE before the first cut
 * @at: a walker's position in the region, and in the rest, in the form of a link
 */
struct kchase_hot_chain {
	unsigned long base;
	u64 place;
	void **at[2];
};

/* Makes the region of number @turn, in an endless round of them, the hot one. */
void kchase_chain_heat(const struct kchase_chains *chains, u32 chain, u64 turn,
		       struct kchase_hot_chain *hot);

#endif /* KCHASE_CHAIN_H */
