/* SPDX-License-Identifier: GPL-2.0 */
/*
 * stream's vector instructions on arm64. The compiler keeps off these registers
 * in kernel code, so they hold their values from one statement to the next.
 */
#ifndef KMOD_STREAM_ARM64_H
#define KMOD_STREAM_ARM64_H

#include <asm/cpufeature.h>
#include <asm/neon.h>

#include "stream.h"

#define WIDEST		KCHASE_VECTOR_128
#define HAS_NONTEMPORAL true

/* clang-format off */
/* Repeats @text for four pairs of vectors, which lie \r * 32 bytes on. */
#define EACH(text) \
	asm volatile(".irp r, 0, 1, 2, 3\n" text ".endr" \
		     : : [a] "r"(a), [b] "r"(b), [c] "r"(c) : "memory")

#define SUM		"ldp q16, q17, [%[a], \\r*32]\n" \
			"add v\\r\\().2d, v\\r\\().2d, v16.2d\n" \
			"add v2\\r\\().2d, v2\\r\\().2d, v17.2d\n"
#define FILL(store)	store " q0, q0, [%[a], \\r*32]\n"
#define COPY(store)	"ldp q0, q1, [%[b], \\r*32]\n" \
			store " q0, q1, [%[a], \\r*32]\n"
#define TRIAD(store)	"ldp q0, q1, [%[b], \\r*32]\n" \
			"ldp q2, q3, [%[c], \\r*32]\n" \
			"add v0.2d, v0.2d, v2.2d\n" \
			"add v1.2d, v1.2d, v3.2d\n" \
			"add v2.2d, v2.2d, v2.2d\n" \
			"add v3.2d, v3.2d, v3.2d\n" \
			"add v0.2d, v0.2d, v2.2d\n" \
			"add v1.2d, v1.2d, v3.2d\n" \
			store " q0, q1, [%[a], \\r*32]\n"
/* clang-format on */

struct vector_state {
#ifdef KCHASE_NEON_HAS_STATE
	struct user_fpsimd_state saved;
#endif
};

static inline const char *vector_lacks(enum kchase_vector vector)
{
	return cpu_have_named_feature(ASIMD) ? NULL : "NEON";
}

static __always_inline void vector_begin(struct vector_state *state)
{
#ifdef KCHASE_NEON_HAS_STATE
	kernel_neon_begin(&state->saved);
#else
	kernel_neon_begin();
#endif
}

static __always_inline void vector_end(struct vector_state *state,
				       enum kchase_vector vector)
{
#ifdef KCHASE_NEON_HAS_STATE
	kernel_neon_end(&state->saved);
#else
	kernel_neon_end();
#endif
}

static __always_inline void vector_clear_sums(enum kchase_vector vector)
{
	asm volatile(".irp r, 0, 1, 2, 3, 20, 21, 22, 23\n"
		     "movi v\\r\\().2d, 0\n"
		     ".endr");
}

static __always_inline u64 vector_sum(enum kchase_vector vector)
{
	u64 sum;

	asm volatile(".irp r, 1, 2, 3, 20, 21, 22, 23\n"
		     "add v0.2d, v0.2d, v\\r\\().2d\n"
		     ".endr\n"
		     "addp d0, v0.2d\n"
		     "fmov %0, d0"
		     : "=r"(sum));
	return sum;
}

/* Puts @word all over the register that kind write stores. */
static __always_inline void vector_spread(enum kchase_vector vector, u64 word)
{
	asm volatile("dup v0.2d, %0" : : "r"(word));
}

/* Works on eight vectors of each array. */
static __always_inline void vector_step(u64 *a, const u64 *b, const u64 *c,
					enum kchase_stream_kind kind,
					enum kchase_vector vector,
					bool nontemporal)
{
	if (kind == KCHASE_STREAM_READ)
		EACH(SUM);
	else if (kind == KCHASE_STREAM_WRITE && nontemporal)
		EACH(FILL("stnp"));
	else if (kind == KCHASE_STREAM_WRITE)
		EACH(FILL("stp"));
	else if (kind == KCHASE_STREAM_COPY && nontemporal)
		EACH(COPY("stnp"));
	else if (kind == KCHASE_STREAM_COPY)
		EACH(COPY("stp"));
	else if (nontemporal)
		EACH(TRIAD("stnp"));
	else
		EACH(TRIAD("stp"));
}

static __always_inline void store_nontemporal(u64 *to, u64 first, u64 second)
{
	asm volatile("stnp %1, %2, [%0]"
		     :
		     : "r"(to), "r"(first), "r"(second)
		     : "memory");
}

/* These stores are ordered like any other. */
static __always_inline void drain_nontemporal(void)
{
}

#endif /* KMOD_STREAM_ARM64_H */
