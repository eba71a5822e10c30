// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/math.h>

#define MILLION 1000000ULL

/* Long division, because the kernel has none for 128 bits on every machine. */
u64 kchase_muldiv(u64 a, u64 b, u64 c)
{
	__uint128_t product = (__uint128_t)a * b;
	u64 high = (u64)(product >> 64), low = (u64)product;
	int bit;

	if (high >= c)
		return KCHASE_NONE;
	if (!high)
		return low / c;
	for (bit = 0; bit < 64; bit++) {
		bool carry = high >> 63;

		high = high << 1 | low >> 63;
		low <<= 1;
		if (carry || high >= c) {
			high -= c;
			low |= 1;
		}
	}
	return low;
}

const char *kchase_format_ratio(char *buf, const struct kchase_ratio *ratio)
{
	u64 whole = kchase_muldiv(ratio->a, ratio->b, ratio->c);
	u64 rest, part;
	int len;

	if (whole == KCHASE_NONE)
		return NULL;
	/* Both products may wrap; their difference is below c, so it is exact. */
	rest = ratio->a * ratio->b - whole * ratio->c;
	part = (kchase_muldiv(rest, 2 * MILLION, ratio->c) + 1) / 2;
	len = snprintf(buf, 32, "%llu.%06llu", whole + part / MILLION,
		       part % MILLION);
	while (buf[len - 1] == '0' && buf[len - 2] != '.')
		buf[--len] = '\0';
	return buf;
}

static u64 nth(const u64 *first, size_t stride, u32 index)
{
	return *(const u64 *)((const char *)first + index * stride);
}

u64 kchase_fairness_ppm(const u64 *first, size_t stride, u32 count)
{
	u64 all_bits = 0, sum = 0, squares = 0;
	int shift;
	u32 i;

	for (i = 0; i < count; i++)
		all_bits |= nth(first, stride, i);
	if (!all_bits)
		return KCHASE_NONE;

	/* The top 25 bits decide a millionth, and their squares can be summed. */
	shift = fls64(all_bits) > 25 ? fls64(all_bits) - 25 : 0;
	for (i = 0; i < count; i++) {
		u64 value = nth(first, stride, i) >> shift;

		sum += value;
		squares += value * value;
	}
	return kchase_muldiv(sum * MILLION, sum, squares) / count;
}
