// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/hist.h>
#include <kchase/math.h>

static u32 width_bits(u32 bucket)
{
	u32 octave = bucket >> KCHASE_HIST_SUB_BITS;

	return octave ? octave - 1 : 0;
}

u64 kchase_hist_low(u32 bucket)
{
	u32 shift = width_bits(bucket);

	return (u64)(bucket - (shift << KCHASE_HIST_SUB_BITS)) << shift;
}

u64 kchase_hist_high(u32 bucket)
{
	return kchase_hist_low(bucket) + ((1ULL << width_bits(bucket)) - 1);
}

void kchase_hist_add_series(struct kchase_hist *hist, u64 least, u64 step,
			    u64 count)
{
	if (count && least + (count - 1) * step > hist->max)
		WRITE_ONCE(hist->max, least + (count - 1) * step);
	while (count) {
		u32 bucket = kchase_hist_bucket(least);
		u64 here = kchase_min(
			count, (kchase_hist_high(bucket) - least) / step + 1);

		kchase_add(&hist->count[bucket], here);
		least += here * step;
		count -= here;
	}
}

void kchase_hist_merge(struct kchase_hist *to, const struct kchase_hist *from)
{
	u64 max;
	u32 i;

	for (i = 0; i < KCHASE_HIST_BUCKETS; i++)
		to->count[i] += READ_ONCE(from->count[i]);
	to->total += READ_ONCE(from->total);
	max = READ_ONCE(from->max);
	if (max > to->max)
		to->max = max;
}

/* By nearest rank: the least value with @permille of all at or below it. */
static u64 percentile(const struct kchase_hist *hist, u64 count, u32 permille)
{
	u64 rank = count - kchase_muldiv(count, 1000 - permille, 1000);
	u64 seen = hist->count[0], middle;
	u32 i = 0;

	if (rank == count)
		return hist->max;
	while (seen < rank)
		seen += hist->count[++i];
	middle = kchase_hist_low(i) + (1ULL << width_bits(i)) / 2;
	return middle < hist->max ? middle : hist->max;
}

void kchase_hist_tail(const struct kchase_hist *hist, struct kchase_tail *tail)
{
	u64 count = 0;
	u32 i;

	for (i = 0; i < KCHASE_HIST_BUCKETS; i++)
		count += hist->count[i];
	tail->p50 = count ? percentile(hist, count, 500) : KCHASE_NONE;
	tail->p99 = count ? percentile(hist, count, 990) : KCHASE_NONE;
	tail->p999 = count ? percentile(hist, count, 999) : KCHASE_NONE;
	tail->max = count ? hist->max : KCHASE_NONE;
	tail->total = count ? hist->total : KCHASE_NONE;
}
