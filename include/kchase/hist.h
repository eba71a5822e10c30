/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A log-linear histogram of 64-bit values. Each power of two is cut into 32
 * buckets, so a bucket's middle is within 1.6% of every value in it.
 */
#ifndef KCHASE_HIST_H
#define KCHASE_HIST_H

#include <kchase/base.h>

#define KCHASE_HIST_SUB_BITS 5
#define KCHASE_HIST_BUCKETS \
	((65 - KCHASE_HIST_SUB_BITS) << KCHASE_HIST_SUB_BITS)

/* @max and @total are exact. */
struct kchase_hist {
	u64 max;
	u64 total;
	u64 count[KCHASE_HIST_BUCKETS];
};

/* Each is KCHASE_NONE for an empty histogram. */
struct kchase_tail {
	u64 p50;
	u64 p99;
	u64 p999;
	u64 max;
	u64 total;
};

static inline u32 kchase_hist_bucket(u64 value)
{
	u32 shift = fls64(value >> (KCHASE_HIST_SUB_BITS + 1));

	return (shift << KCHASE_HIST_SUB_BITS) + (u32)(value >> shift);
}

static inline void kchase_hist_add(struct kchase_hist *hist, u64 value)
{
	kchase_add(&hist->count[kchase_hist_bucket(value)], 1);
	kchase_add(&hist->total, value);
	if (value > hist->max)
		WRITE_ONCE(hist->max, value);
}

/*
 * Counts @count values, from @least up in steps of @step, and leaves them out of
 * the total. However many they are, it takes a turn for each bucket at most.
 */
void kchase_hist_add_series(struct kchase_hist *hist, u64 least, u64 step,
			    u64 count);

/* The least and the greatest value of a bucket. */
u64 kchase_hist_low(u32 bucket);
u64 kchase_hist_high(u32 bucket);

/* The owner of @from may be adding to it. */
void kchase_hist_merge(struct kchase_hist *to, const struct kchase_hist *from);
void kchase_hist_tail(const struct kchase_hist *hist, struct kchase_tail *tail);

#endif /* KCHASE_HIST_H */
