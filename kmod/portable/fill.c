// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Random bytes, and then zeroes, compress alike under every algorithm, so a ratio
 * holds whichever the host has.
 */
#include <kchase/fill.h>
#include <kchase/math.h>
#include <kchase/schemas.h>

#define WORDS (KCHASE_FILL_BLOCK / sizeof(u64))

/* What LZO and LZ4 spend on a block's zeroes, and on a lone link among them. */
#define ZEROES_BYTES 40
#define LINK_BYTES   12

/* In tenths: about what a host's zram or zswap makes of real pages. */
#define DEFAULT_RATIO 30

#define LARGEST_L2_BYTES (3ULL << 20)

/* What the links of a block of zeroes compress to. */
static u64 links_bytes(const struct kchase_settings *job)
{
	u64 bytes;

	if (kchase_workload_of(job) != KCHASE_CHASE)
		return 0;
	bytes = kchase_chase_link_bytes(job) / kchase_chase_slot_bytes(job) *
		LINK_BYTES * KCHASE_FILL_BLOCK / KNOB(job, STRIDE);
	return bytes < KCHASE_FILL_BLOCK ? bytes : KCHASE_FILL_BLOCK;
}

static u64 target_bytes(const struct kchase_settings *job)
{
	return KCHASE_FILL_BLOCK * 10ULL / KNOB_ARG(job, FILL);
}

static bool links_leave_room(const struct kchase_settings *job)
{
	return kchase_workload_of(job) != KCHASE_CHASE ||
	       kchase_chase_link_bytes(job) <= KNOB(job, STRIDE) / 4;
}

/* Copying a pattern would slow such a write, and no host swaps what stays in L2. */
static bool writes_in_cache(const struct kchase_settings *job)
{
	return kchase_workload_of(job) == KCHASE_STREAM &&
	       KNOB(job, KIND) == KCHASE_STREAM_WRITE &&
	       KNOB(job, SIZE) <= LARGEST_L2_BYTES * KNOB(job, THREADS);
}

/* Links that leave no room for a fill are themselves hard to compress. */
static void choose_fill(struct kchase_settings *job)
{
	u64 best = KCHASE_FILL_BLOCK * 10 / (links_bytes(job) + ZEROES_BYTES);

	KNOB(job, FILL) = KCHASE_FILL_SPARSE;
	if (!links_leave_room(job) || writes_in_cache(job))
		return;
	KNOB(job, FILL) = KCHASE_FILL_COMPRESS;
	KNOB_ARG(job, FILL) = (u32)kchase_min(best, DEFAULT_RATIO);
}

int kchase_fill_settle(struct kchase_settings *job, struct kchase_error *error)
{
	bool compress;

	if (KNOB(job, FILL) == KCHASE_NONE)
		choose_fill(job);
	compress = KNOB(job, FILL) == KCHASE_FILL_COMPRESS;
	if (compress && KNOB_ARG(job, FILL) < 10)
		return kchase_refuse(
			error, -ERANGE,
			"%s: fill compress:N is N to 1, so N must be at least 1",
			job->schema->name);
	if (kchase_workload_of(job) != KCHASE_CHASE ||
	    KNOB(job, FILL) == KCHASE_FILL_SPARSE)
		return 0;
	if (!links_leave_room(job))
		return kchase_refuse(
			error, -ERANGE,
			"chase: fill has no room, as links take %llu bytes of stride %llu and the limit is a quarter: raise stride, and leave longer off",
			kchase_chase_link_bytes(job), KNOB(job, STRIDE));
	if (compress && target_bytes(job) < links_bytes(job) + ZEROES_BYTES)
		return kchase_refuse(
			error, -ERANGE,
			"chase: the links alone keep fill compress:N to N = %llu: raise stride",
			KCHASE_FILL_BLOCK / (links_bytes(job) + ZEROES_BYTES));
	return 0;
}

/* Links cost extra only where they fall among the zeroes. */
static u64 random_bytes(const struct kchase_settings *job)
{
	u64 links = links_bytes(job);

	if (KNOB(job, FILL) == KCHASE_FILL_ZERO)
		return 0;
	if (KNOB(job, FILL) != KCHASE_FILL_COMPRESS ||
	    target_bytes(job) == KCHASE_FILL_BLOCK ||
	    links >= KCHASE_FILL_BLOCK)
		return KCHASE_FILL_BLOCK;
	return (target_bytes(job) - ZEROES_BYTES - links) * KCHASE_FILL_BLOCK /
	       (KCHASE_FILL_BLOCK - links);
}

void kchase_fill_init(struct kchase_fill *fill,
		      const struct kchase_settings *job, u64 seed, u64 salt)
{
	fill->random_words = (u32)(random_bytes(job) / sizeof(u64));
	fill->alike_percent =
		KNOB(job, FILL) == KCHASE_FILL_DUP ? KNOB_ARG(job, FILL) : 0;
	fill->seed = seed;
	fill->salt = salt;
}

void kchase_fill_block(const struct kchase_fill *fill, u64 *block, u64 index)
{
	bool alike = kchase_spread(index, 100) < fill->alike_percent;
	u64 state =
		kchase_random_stream(alike ? fill->seed : fill->salt, index);
	u32 i, words = fill->random_words;

	for (i = 0; i < words; i++)
		block[i] = kchase_random(&state);
	/* Not memset(), whose string instruction QEMU emulates by the byte. */
	for (; i < WORDS; i++)
		WRITE_ONCE(block[i], 0);
}
