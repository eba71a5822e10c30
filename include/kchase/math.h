/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Integer arithmetic that stays exact past 64 bits, and seeded randomness. */
#ifndef KCHASE_MATH_H
#define KCHASE_MATH_H

#include <kchase/base.h>

/* The number a * b / c. It is undefined where c is 0. */
struct kchase_ratio {
	u64 a, b, c;
};

/* Returns a * b / c rounded down, or KCHASE_NONE if that is no 64-bit value. */
u64 kchase_muldiv(u64 a, u64 b, u64 c);

/**
 * kchase_format_ratio() - write a ratio in decimal, to six places
 * @buf: at least 32 bytes
 * @ratio: the number
 *
 * Return: @buf, or NULL if the ratio is undefined or too large.
 */
const char *kchase_format_ratio(char *buf, const struct kchase_ratio *ratio);

/*
 * Returns Jain's index of @count values that lie @stride bytes apart, in parts
 * per million, or KCHASE_NONE if all are 0. @count is at most 4096.
 */
u64 kchase_fairness_ppm(const u64 *first, size_t stride, u32 count);

/* Steele, Lea and Flood's SplitMix64: any state is a good seed. */
static inline u64 kchase_random(u64 *state)
{
	u64 z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
	return z ^ (z >> 31);
}

/* Returns a number below @bound, with no division. */
static inline u64 kchase_random_below(u64 *state, u64 bound)
{
	return (u64)(((__uint128_t)kchase_random(state) * bound) >> 64);
}

/* Multiples of the golden ratio spread evenly below @bound, however few. */
static inline u64 kchase_spread(u64 index, u64 bound)
{
	return (u64)(((__uint128_t)(index * 0x9e3779b97f4a7c15ULL) * bound) >>
		     64);
}

/* Returns the seed of the independent stream number @index of @seed. */
static inline u64 kchase_random_stream(u64 seed, u64 index)
{
	u64 state = kchase_random(&seed) + index;

	return kchase_random(&state);
}

#endif /* KCHASE_MATH_H */
