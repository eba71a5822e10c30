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

static bool coprime(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a == 1;
}

static u64 whole_regions(const struct kchase_chains *chains)
{
	return chains->nr_groups / chains->region_groups;
}

static u64 all_regions(const struct kchase_chains *chains)
{
	return whole_regions(chains) +
	       !!(chains->nr_groups % chains->region_groups);
}

/* The first group of the region at @place in the ring. A short one is last. */
static u64 region_at(const struct kchase_chains *chains, u64 place)
{
	u64 count = whole_regions(chains), step = chains->region_step;

	/* The product may wrap; the remainder is below @count, so it is exact. */
	if (place < count)
		place = place * step -
			kchase_muldiv(place, step, count) * count;
	return place * chains->region_groups;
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
	chains->region_groups =
		(KNOB(job, HOT) ?: KNOB(job, SIZE)) / KNOB(job, TLB_LOCALITY);
	chains->region_step =
		chains->ordered ? 1 : kchase_spread(1, whole_regions(chains));
	while (!coprime(chains->region_step, whole_regions(chains)))
		chains->region_step++;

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

static bool join_groups(const struct kchase_chains *chains, u32 lane, u64 first,
			struct kchase_pacer *pacer)
{
	u64 random = kchase_random_stream(~chains->seed - first, lane), i;

	for (i = 1; i < chains->region_groups && first + i < chains->nr_groups;
	     i++) {
		u64 j = chains->ordered ? i - 1 :
					  kchase_random_below(&random, i);

		splice(exit_of(chains, lane, first + i),
		       exit_of(chains, lane, first + j));
		if (!pace(pacer, 1))
			return false;
	}
	return pace(pacer, 1);
}

/* The link by which @lane leaves the region at @place. */
static void **region_exit(const struct kchase_chains *chains, u32 lane,
			  u64 place)
{
	u64 end = region_at(chains, place) + chains->region_groups;

	return exit_of(chains, lane,
		       (end < chains->nr_groups ? end : chains->nr_groups) - 1);
}

/* Puts a region into the ring behind the one before it, or cuts it out. */
static void toggle_region(const struct kchase_chains *chains, u32 lane,
			  u64 place)
{
	splice(region_exit(chains, lane, place),
	       region_exit(chains, lane, (place ?: all_regions(chains)) - 1));
}

static bool join_regions(const struct kchase_chains *chains, u32 lane,
			 struct kchase_pacer *pacer)
{
	u64 place;

	for (place = 0; place < all_regions(chains); place++) {
		if (!join_groups(chains, lane, region_at(chains, place), pacer))
			return false;
		if (place)
			toggle_region(chains, lane, place);
	}
	return true;
}

bool kchase_chain_join(const struct kchase_chains *chains, u32 chain,
		       struct kchase_pacer *pacer)
{
	u32 first = chain * chains->laps, lane;
	u64 last = chains->nr_groups - 1;

	for (lane = first; lane < first + chains->laps; lane++) {
		if (!join_regions(chains, lane, pacer))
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

bool kchase_chain_rebase(const struct kchase_chains *chains, u32 chain,
			 unsigned long base, struct kchase_pacer *pacer)
{
	u64 i, length = kchase_chain_length(chains);

	for (i = 0; i < length; i++) {
		*(unsigned long *)link_at(chains, chain, i) -= base;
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

static bool is_in_region(const struct kchase_chains *chains, u64 place,
			 unsigned long address)
{
	u64 group_bytes = chains->group_len * chains->stride;
	u64 at = chains->offset + region_at(chains, place) * group_bytes;
	u64 end = at + chains->region_groups * group_bytes;

	while (at < end) {
		u64 next = (at | (KCHASE_CHUNK_BYTES - 1)) + 1;

		if (address - (unsigned long)kchase_chunks_at(chains->chunks,
							      at) <
		    (next < end ? next : end) - at)
			return true;
		at = next;
	}
	return false;
}

void kchase_chain_heat(const struct kchase_chains *chains, u32 chain, u64 turn,
		       struct kchase_hot_chain *hot)
{
	u64 place = turn % whole_regions(chains);
	void **last = region_exit(chains, chain, place);

	if (hot->place != KCHASE_NONE)
		toggle_region(chains, chain, hot->place);
	if (hot->place == KCHASE_NONE ||
	    is_in_region(chains, place, hot->base + (unsigned long)hot->at[1]))
		hot->at[1] = *last;
	toggle_region(chains, chain, place);
	hot->at[0] = *last;
	hot->place = place;
}
