/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The little that portable code needs from its surroundings, under the
 * kernel's names, so that one source builds in the module and in the tools.
 */
#ifndef KCHASE_BASE_H
#define KCHASE_BASE_H

#define KCHASE_VERSION "1.1.0"

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>

#else

#include <ctype.h>
#include <errno.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

#define ARRAY_SIZE(a)  (sizeof(a) / sizeof((a)[0]))
#define __printf(f, a) __attribute__((format(printf, f, a)))

#define check_add_overflow(a, b, d) __builtin_add_overflow(a, b, d)
#define check_mul_overflow(a, b, d) __builtin_mul_overflow(a, b, d)

/* No thread of the tools shares what portable code works on. */
#define READ_ONCE(x)		    (x)
#define WRITE_ONCE(x, value)	    ((x) = (value))
/* For the tests, which have one thread. */
#define smp_load_acquire(at)	    (*(at))
/* Its counterpart. */
#define smp_store_release(at, to)   (*(at) = (to))

static inline int fls64(u64 x)
{
	return x ? 64 - __builtin_clzll(x) : 0;
}

#endif /* __KERNEL__ */

static inline u64 kchase_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 kchase_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* The time from @from_ns to @to_ns, or 0 if the clock stepped back. */
static inline u64 kchase_span(u64 from_ns, u64 to_ns)
{
	return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* For a counter that one thread writes, while others may read it. */
static inline void kchase_add(u64 *counter, u64 amount)
{
	WRITE_ONCE(*counter, *counter + amount);
}

/* A figure that was not, or could not be, measured. */
#define KCHASE_NONE U64_MAX

#define KCHASE_PS_PER_NS 1000ULL

#endif /* KCHASE_BASE_H */
