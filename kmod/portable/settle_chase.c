// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules that tie one knob of a chase to another. */
#include <kchase/fill.h>
#include <kchase/schemas.h>
#include <kchase/units.h>

#define DEFAULT_HOT_SHARE 90
#define DEFAULT_STRIDE	  256

u32 kchase_chase_parallelism(const struct kchase_settings *job)
{
	u64 kind = KNOB(job, KIND);

	if (kchase_workload_of(job) != KCHASE_CHASE ||
	    kind < KCHASE_CHASE_PARALLEL2 || kind > KCHASE_CHASE_PARALLEL10)
		return 1;
	return (u32)(kind - KCHASE_CHASE_PARALLEL2 + 2);
}

u32 kchase_chase_slot_bytes(const struct kchase_settings *job)
{
	switch (KNOB(job, KIND)) {
	case KCHASE_CHASE_INCR:
		return 16;
	case KCHASE_CHASE_MOVDQA:
	case KCHASE_CHASE_MOVNTDQA:
	case KCHASE_CHASE_CRITWORD:
	case KCHASE_CHASE_CRITWORD2:
		return 64;
	default:
		return 8;
	}
}

u64 kchase_chase_link_bytes(const struct kchase_settings *job)
{
	if (KNOB(job, LONGER))
		return KNOB(job, STRIDE);
	return KNOB(job, THREADS) * kchase_chase_parallelism(job) *
	       kchase_chase_slot_bytes(job);
}

/* A slot that is not aligned could straddle two cache lines, or two pages. */
static int check_aligned(const char *name, u64 value, u32 slot_bytes,
			 struct kchase_error *error)
{
	if (value % slot_bytes == 0)
		return 0;
	return kchase_refuse(
		error, -EINVAL,
		"chase: %s %llu is not valid: it must be a multiple of %u for this kind",
		name, value, slot_bytes);
}

/* It runs once the size is a multiple of the locality. */
static int settle_hot(struct kchase_settings *job, struct kchase_error *error)
{
	u64 hot = KNOB(job, HOT), size = KNOB(job, SIZE),
	    kind = KNOB(job, KIND);
	char part[KCHASE_UNIT_LEN], whole[KCHASE_UNIT_LEN];

	if (!hot && (KNOB(job, SHIFT) || KNOB(job, HOT_SHARE) != KCHASE_NONE))
		return kchase_refuse(
			error, -EINVAL,
			"chase: hot_share and shift need hot, the size of the hot part");
	if (!hot)
		return 0;
	if ((kind != KCHASE_CHASE_SIMPLE && kind != KCHASE_CHASE_INCR) ||
	    KNOB(job, LONGER))
		return kchase_refuse(
			error, -EINVAL,
			"chase: hot needs kind simple or incr, and longer off");
	hot = hot < KNOB(job, TLB_LOCALITY) ?
		      KNOB(job, TLB_LOCALITY) :
		      hot - hot % KNOB(job, TLB_LOCALITY);
	if (hot >= size || (KNOB(job, SHIFT) && hot > size / 2))
		return kchase_refuse(
			error, -ERANGE,
			"chase: hot %s is too large: it must be %s size %s",
			kchase_format_size(part, hot),
			KNOB(job, SHIFT) ? "able to move, so at most half of" :
					   "less than",
			kchase_format_size(whole, size));
	KNOB(job, HOT) = hot;
	if (KNOB(job, HOT_SHARE) == KCHASE_NONE)
		KNOB(job, HOT_SHARE) = DEFAULT_HOT_SHARE;
	return 0;
}

/* Pages are alike across guests only if their links are offsets. */
static int check_dup(const struct kchase_settings *job,
		     struct kchase_error *error)
{
	if (KNOB(job, FILL) != KCHASE_FILL_DUP ||
	    (KNOB(job, KIND) == KCHASE_CHASE_SIMPLE &&
	     KNOB(job, PAGES) == KCHASE_PAGES_BASE))
		return 0;
	return kchase_refuse(
		error, -EINVAL,
		"chase: fill dup needs kind simple and pages base");
}

static u64 settle_stride(struct kchase_settings *job, u64 least)
{
	if (KNOB(job, STRIDE) == KCHASE_NONE)
		for (KNOB(job, STRIDE) = DEFAULT_STRIDE;
		     KNOB(job, STRIDE) < least;)
			KNOB(job, STRIDE) *= 2;
	return KNOB(job, STRIDE);
}

int kchase_settle_chase(struct kchase_settings *job, struct kchase_error *error)
{
	u64 chains = KNOB(job, THREADS) * kchase_chase_parallelism(job);
	u64 locality = KNOB(job, TLB_LOCALITY), kind = KNOB(job, KIND);
	u32 slot_bytes = kchase_chase_slot_bytes(job);
	u64 stride = settle_stride(job, chains * slot_bytes);
	u64 size = KNOB(job, SIZE);

	if (stride < chains * slot_bytes)
		return kchase_refuse(
			error, -ERANGE,
			"chase: stride %llu is too small: it must be at least %llu, for %llu chains of %u bytes",
			stride, chains * slot_bytes, chains, slot_bytes);
	if (check_aligned("stride", stride, slot_bytes, error) ||
	    check_aligned("offset", KNOB(job, OFFSET), slot_bytes, error))
		return -EINVAL;
	if ((kind == KCHASE_CHASE_CRITWORD || kind == KCHASE_CHASE_CRITWORD2) &&
	    (!KNOB_ARG(job, KIND) || KNOB_ARG(job, KIND) % 8))
		return kchase_refuse(
			error, -EINVAL,
			"chase: the N of this kind is an offset in a cache line: it must be a multiple of 8 from 8 to 56, not %u",
			KNOB_ARG(job, KIND));

	if (locality > size)
		locality = size;
	if (KNOB(job, HOT) && locality > KNOB(job, HOT))
		locality = KNOB(job, HOT);
	locality = locality < stride ? stride : locality - locality % stride;
	KNOB(job, TLB_LOCALITY) = locality;
	if (size != KCHASE_NONE)
		KNOB(job, SIZE) = size < locality ? locality :
						    size - size % locality;
	return settle_hot(job, error)	     ?:
		       check_dup(job, error) ?:
					       kchase_fill_settle(job, error);
}
