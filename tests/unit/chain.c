// SPDX-License-Identifier: GPL-2.0-or-later
/* Chains, checked by walking them with no help from the code that built them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include <kchase/chain.h>
#include <kchase/math.h>
#include <kchase/spec.h>

#define ARENA_BYTES (3 * KCHASE_CHUNK_BYTES)

static char arena[ARENA_BYTES] __attribute__((aligned(64)));
static void *const chunks[] = { arena, arena + KCHASE_CHUNK_BYTES,
				arena + 2 * KCHASE_CHUNK_BYTES };
static bool word_used[ARENA_BYTES / sizeof(void *)];
static struct kchase_chains chains;
static struct kchase_spec spec;

static bool carry_on(void *context, u64 links)
{
	return !context && links;
}

static __printf(3, 4) void build(u64 seed, u32 parts, const char *format, ...)
{
	struct kchase_pacer pacer = { carry_on, NULL, 0 };
	struct kchase_error error;
	char text[200];
	va_list args;
	u32 i;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (kchase_spec_parse(&spec, text, &error) ||
	    kchase_spec_settle(&spec, &error))
		fail_msg("%s", error.text);
	kchase_chains_init(&chains, spec.jobs, seed);
	chains.chunks = chunks;
	memset(arena, 0xa5, KNOB(spec.jobs, SIZE) + chains.offset);
	for (i = 0; i < parts; i++)
		assert_true(kchase_chains_shuffle(&chains, i, parts, &pacer));
	for (i = 0; i < chains.nr_chains; i++)
		assert_true(kchase_chain_join(&chains, i, &pacer));
}

static u64 element_of(void *const *link)
{
	return ((const char *)link - arena - chains.offset) / chains.stride;
}

/* Each lap sees each element once and enters each group once, on unshared words. */
static void assert_single_cycle(u32 chain)
{
	u64 elements = KNOB(spec.jobs, SIZE) / KNOB(spec.jobs, STRIDE), i;
	u32 *visits = calloc(elements, sizeof(*visits));
	void **head = kchase_chain_head(&chains, chain), **link = head;
	u64 crossings = 0;

	for (i = 0; i < elements * chains.laps; i++, link = *link) {
		bool *used = &word_used[link - (void **)arena];

		if (*used || element_of(link) >= elements)
			fail_msg("link %llu of chain %u is wrong", i, chain);
		*used = true;
		visits[element_of(link)]++;
		crossings += element_of(link) / chains.group_len !=
			     element_of(*link) / chains.group_len;
	}
	assert_ptr_equal(link, head);
	for (i = 0; i < elements; i++)
		assert_int_equal(visits[i], chains.laps);
	if (chains.nr_groups > 1)
		assert_in_range(crossings, (chains.nr_groups - 1) * chains.laps,
				chains.nr_groups * chains.laps);
	free(visits);
}

static void every_chain_is_one_cycle(void **state __attribute__((unused)))
{
	u64 seed;

	for (seed = 0; seed < 600; seed++) {
		u64 random = seed,
		    threads = 1 + kchase_random_below(&random, 8);
		u64 parallel = 1 + kchase_random_below(&random, 3);
		u64 stride = 8 * (threads * parallel +
				  kchase_random_below(&random, 40));
		u64 most = seed % 20 ? 1 << 17 : 5 << 20;
		u64 size = 8 + kchase_random_below(&random, most);
		u64 locality = kchase_random_below(&random, 2 * most) >>
			       seed % 11;
		static const char *const kinds[] = { "", "simple", "parallel2",
						     "parallel3" };
		u32 chain;

		build(seed, threads,
		      "chase,size=%llu,stride=%llu,tlb_locality=%llu,threads=%llu,kind=%s,offset=%llu,ordered=%d,longer=%d",
		      size, stride, locality, threads, kinds[parallel],
		      seed % 3 * 1000, seed % 7 == 0, seed % 9 == 0);
		memset(word_used, 0,
		       (KNOB(spec.jobs, SIZE) + chains.offset) /
			       sizeof(void *));
		for (chain = 0; chain < chains.nr_chains; chain++)
			assert_single_cycle(chain);
	}
}

static void only_the_seed_decides(void **state __attribute__((unused)))
{
	static char first[1 << 20];

	build(5, 1, "chase,size=1m,threads=3");
	memcpy(first, arena, sizeof(first));
	build(5, 7, "chase,size=1m,threads=3");
	assert_memory_equal(first, arena, sizeof(first));
	build(6, 7, "chase,size=1m,threads=3");
	assert_memory_not_equal(first, arena, sizeof(first));
}

static void ordered_goes_by_address(void **state __attribute__((unused)))
{
	u64 at;

	build(1, 2, "chase,size=1m,ordered=1");
	for (at = 0; at < 1 << 20; at += 256)
		assert_ptr_equal(*(void **)(arena + at),
				 arena + (at + 256) % (1 << 20));
}

/* A prefetcher would learn a step or a slot that came much too often. */
static void steps_and_slots_are_spread(void **state __attribute__((unused)))
{
	u32 steps[2048] = { 0 }, lines[4] = { 0 }, i;
	void **link;

	build(1, 1, "chase,size=4m");
	link = kchase_chain_head(&chains, 0);
	for (i = 0; i < 16384; i++, link = *link) {
		steps[(element_of(*link) - element_of(link)) % 2048]++;
		lines[((char *)link - arena) % 256 / 64]++;
	}
	for (i = 0; i < 2048; i++)
		assert_in_range(steps[i], 0, 45);
	for (i = 0; i < 4; i++)
		assert_in_range(lines[i], 1500, 7000);
}

static void wide_slots_hold_only_the_pointer(void **state
					     __attribute__((unused)))
{
	struct kchase_pacer pacer = { carry_on, NULL, 0 };
	void **head, **link;
	u64 length;
	int i, word;

	build(1, 1, "chase,size=64k,kind=critword:24");
	head = kchase_chain_head(&chains, 0);
	for (i = 0, link = head; i < 256; i++, link = *link)
		for (word = 1; word < 8; word++)
			assert_null(link[word]);

	assert_true(kchase_chain_double(&chains, 0, 24, false, &pacer));
	for (i = 0; i < 256; i++, link = *link)
		assert_ptr_equal(link[3], (char *)*link + 24);
	assert_true(kchase_chain_double(&chains, 0, 24, true, &pacer));
	assert_ptr_equal(*head, head + 3);
	assert_true(kchase_chain_count(head, 1000, &length, &pacer));
	assert_int_equal(length, 512);
}

static void a_chain_that_never_returns_is_noticed(void **state
						  __attribute__((unused)))
{
	struct kchase_pacer pacer = { carry_on, NULL, 0 };
	void *loop = &loop, *head = &loop;
	u64 length;

	assert_true(kchase_chain_count(&head, 10, &length, &pacer));
	assert_int_equal(length, 11);
}

static void building_can_be_stopped(void **state __attribute__((unused)))
{
	struct kchase_pacer pacer = { carry_on, &pacer, 0 };

	build(1, 1, "chase,size=4m,tlb_locality=4m");
	assert_false(kchase_chains_shuffle(&chains, 0, 1, &pacer));
}

static u64 region_of(void *const *link, const struct kchase_hot_chain *hot)
{
	return element_of((void *)((unsigned long)link + hot->base)) /
	       chains.group_len / chains.region_groups;
}

/* Walks one lap from @start, which is all in @region or all outside it. */
static u64 lap(void **start, const struct kchase_hot_chain *hot, u64 region,
	       bool inside)
{
	void **link = start;
	u64 length = 0;

	do {
		assert_int_equal(region_of(link, hot) == region, inside);
		link = *(void **)((unsigned long)link + hot->base);
		assert_true(++length <= kchase_chain_length(&chains));
	} while (link != start);
	return length;
}

static void assert_hot_part_moves(u32 chain, unsigned long base)
{
	struct kchase_hot_chain hot = { base, KCHASE_NONE, { NULL, NULL } };
	u64 size = KNOB(spec.jobs, HOT) / chains.stride, turn, seen = 0;
	u64 places = KNOB(spec.jobs, SIZE) / KNOB(spec.jobs, HOT);

	for (turn = 0; turn < 2 * places; turn++) {
		u64 region, i;

		kchase_chain_heat(&chains, chain, turn, &hot);
		region = region_of(hot.at[0], &hot);
		seen |= 1ULL << region;
		assert_int_equal(lap(hot.at[0], &hot, region, true), size);
		assert_int_equal(lap(hot.at[1], &hot, region, false),
				 kchase_chain_length(&chains) - size);
		for (i = 0; i < turn * 37; i++)
			hot.at[1] = *(void **)((unsigned long)hot.at[1] + base);
	}
	assert_int_equal(seen, (1ULL << places) - 1);
}

static void hot_and_cold_are_two_cycles(void **state __attribute__((unused)))
{
	static const char *const shapes[] = {
		"size=16k,hot=4k",
		"size=64k,hot=256,tlb_locality=256,stride=2k",
		"size=1m,hot=100k,tlb_locality=8k,ordered=1",
		"size=5m,hot=1500k,offset=1000k",
		"size=1m,hot=768k",
		"size=2m,hot=1m",
	};
	struct kchase_pacer pacer = { carry_on, NULL, 0 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(shapes); i++) {
		build(i, 2, "chase,threads=2,%s", shapes[i]);
		memset(word_used, 0, sizeof(word_used));
		assert_single_cycle(0);
		assert_hot_part_moves(0, 0);
		assert_true(kchase_chain_rebase(&chains, 1,
						(unsigned long)arena, &pacer));
		assert_hot_part_moves(1, (unsigned long)arena);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_chain_is_one_cycle),
		cmocka_unit_test(only_the_seed_decides),
		cmocka_unit_test(ordered_goes_by_address),
		cmocka_unit_test(steps_and_slots_are_spread),
		cmocka_unit_test(wide_slots_hold_only_the_pointer),
		cmocka_unit_test(a_chain_that_never_returns_is_noticed),
		cmocka_unit_test(hot_and_cold_are_two_cycles),
		cmocka_unit_test(building_can_be_stopped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
