// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/chain.h>
#include <kchase/math.h>
#include <kchase/schemas.h>

/* Links between two ticks of the pacer. */
#define PACE 4096

static bool pace(struct kchase_pacer *pacer, u64 links)
{
	pacer->pending += links;
	if (pacer->pending < PACE)
		return true;
	links = pacer->pending;
	pacer->pending = 0;
	return pacer->tick(pacer->context, links);
}

static bool coprime(u32 a, u32 b)
{
	while (b) {
		u32 rest = a % b;

		a = b;
		b = rest;
	}
	return a == 1;
}

void kchase_chains_init(struct kchase_chains *chains,
			const struct kchase_settings *job, u64 seed)
{
	u64 random = seed;
	u32 i, nr_slots;

	chains->offset = KNOB(job, OFFSET);
	chains->stride = KNOB(job, STRIDE);
	chains->nr_groups = KNOB(job, SIZE) / KNOB(job, TLB_LOCALITY);
	chains->group_len = KNOB(job, TLB_LOCALITY) / chains->stride;
	chains->nr_chains =
		(u32)KNOB(job, THREADS) * kchase_chase_parallelism(job);
	chains->slot_bytes = kchase_chase_slot_bytes(job);
	nr_slots = (u32)(chains->stride / chains->slot_bytes);
	chains->nr_slots = nr_slots;
	chains->laps = KNOB(job, LONGER) ? nr_slots / chains->nr_chains : 1;
	chains->ordered = KNOB(job, ORDERED);
	chains->seed = seed;

	for (i = 0; i < KCHASE_MIXERS; i++) {
		u32 step = 1, first = 0;

		if (!chains->ordered) {
			first = (u32)kchase_random_below(&random, nr_slots);
			do {
				step = (u32)kchase_random_below(&random,
								nr_slots);
			} while (!coprime(step, nr_slots));
		}
		chains->mixer[i].step = step;
		chains->mixer[i].first = first;
	}
}

u64 kchase_chain_length(const struct kchase_chains *chains)
{
	return chains->nr_groups * chains->group_len * chains->laps;
}

static u32 slot_offset(const struct kchase_chains *chains, u32 lane,
		       u64 element)
{
	u32 i = element % KCHASE_MIXERS;
	u64 slot = (u64)lane * chains->mixer[i].step + chains->mixer[i].first;

	return (u32)(slot % chains->nr_slots) * chains->slot_bytes;
}

static void **link_at(const struct kchase_chains *chains, u32 lane, u64 element)
{
	return kchase_chunks_at(chains->chunks,
				chains->offset + element * chains->stride +
					slot_offset(chains, lane, element));
}

static u64 group_seed(const struct kchase_chains *chains, u32 lane, u64 group)
{
	return kchase_random_stream(chains->seed,
				    lane * chains->nr_groups + group);
}

/* The link by which @lane leaves @group. */
static void **exit_of(const struct kchase_chains *chains, u32 lane, u64 group)
{
	u64 random = ~group_seed(chains, lane, group);
	u64 index = chains->ordered ?
			    chains->group_len - 1 :
			    kchase_random_below(&random, chains->group_len);

	return link_at(chains, lane, group * chains->group_len + index);
}

void **kchase_chain_head(const struct kchase_chains *chains, u32 chain)
{
	return link_at(chains, chain * chains->laps, 0);
}

/* Some kinds add up a whole slot, and must get the pointer. */
static void clear_rest(void **link, u32 words)
{
	while (--words)
		link[words] = NULL;
}

/*
 * Grows a cycle by putting each element behind a random earlier one. This is
 * where set-up spends its time, so the slots' offsets come from a table.
 */
static bool shuffle_group(const struct kchase_chains *chains, u32 lane,
			  u64 group, struct kchase_pacer *pacer)
{
	u64 len = chains->group_len, stride = chains->stride, i;
	u64 base = chains->offset + group * len * stride;
	u64 random = group_seed(chains, lane, group);
	void *const *chunks = chains->chunks;
	u32 words = chains->slot_bytes / sizeof(void *);
	bool ordered = chains->ordered;
	u32 slot[KCHASE_MIXERS] = { 0 };
	void **link;

	for (i = 0; i < len && i < KCHASE_MIXERS; i++)
		slot[i] = slot_offset(chains, lane, group * len + i);

	link = kchase_chunks_at(chunks, base + slot[0]);
	clear_rest(link, words);
	*link = link;
	for (i = 1; i < len; i++) {
		u64 j = ordered ? i - 1 : kchase_random_below(&random, i);
		void **before = kchase_chunks_at(
			chunks, base + j * stride + slot[j % KCHASE_MIXERS]);

		link = kchase_chunks_at(
			chunks, base + i * stride + slot[i % KCHASE_MIXERS]);
		clear_rest(link, words);
		*link = *before;
		*before = link;
		if (i % PACE == 0 && !pace(pacer, PACE))
			return false;
	}
	return pace(pacer, (len - 1) % PACE + 1);
}

bool kchase_chains_shuffle(const struct kchase_chains *chains, u32 part,
			   u32 parts, struct kchase_pacer *pacer)
{
	u32 lanes = chains->nr_chains * chains->laps;
	u64 items = chains->nr_groups * lanes;
	u64 end = kchase_muldiv(items, part + 1, parts), i;

	/* All lanes of a group come together, while it is in the cache. */
	for (i = kchase_muldiv(items, part, parts); i < end; i++)
		if (!shuffle_group(chains, (u32)(i % lanes), i / lanes, pacer))
			return false;
	return true;
}

/* Swapping where two cycles go next makes them one. */
static void splice(void **a, void **b)
{
	void *next = *a;

	*a = *b;
	*b = next;
}

static bool join_groups(const struct kchase_chains *chains, u32 lane,
			struct kchase_pacer *pacer)
{
	u64 random = kchase_random_stream(~chains->seed, lane), i;

	for (i = 1; i < chains->nr_groups; i++) {
		u64 j = chains->ordered ? i - 1 :
					  kchase_random_below(&random, i);

		splice(exit_of(chains, lane, i), exit_of(chains, lane, j));
		if (!pace(pacer, 1))
			return false;
	}
	return pace(pacer, 1);
}

bool kchase_chain_join(const struct kchase_chains *chains, u32 chain,
		       struct kchase_pacer *pacer)
{
	u32 first = chain * chains->laps, lane;
	u64 last = chains->nr_groups - 1;

	for (lane = first; lane < first + chains->laps; lane++) {
		if (!join_groups(chains, lane, pacer))
			return false;
		if (lane > first)
			splice(exit_of(chains, lane, last),
			       exit_of(chains, lane - 1, last));
	}
	return true;
}

bool kchase_chain_double(const struct kchase_chains *chains, u32 chain,
			 u32 distance, bool in_line, struct kchase_pacer *pacer)
{
	u64 i, length = kchase_chain_length(chains);

	for (i = 0; i < length; i++) {
		u32 lane = chain * chains->laps + (u32)(i % chains->laps);
		void **link = link_at(chains, lane, i / chains->laps);
		void **second = link + distance / sizeof(*link);

		if (in_line) {
			*second = *link;
			*link = second;
		} else {
			*second = (char *)*link + distance;
		}
		if (!pace(pacer, 1))
			return false;
	}
	return true;
}

bool kchase_chain_count(void *const *head, u64 limit, u64 *length,
			struct kchase_pacer *pacer)
{
	void *const *link = head;

	*length = 0;
	do {
		link = *link;
		++*length;
		if (!pace(pacer, 1))
			return false;
	} while (link != head && *length <= limit);
	return true;
}
