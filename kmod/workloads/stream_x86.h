/* SPDX-License-Identifier: GPL-2.0 */
/*
 * stream's vector instructions on x86. The compiler keeps off these registers in
 * kernel code, so they hold their values from one statement to the next.
 */
#ifndef KMOD_STREAM_X86_H
#define KMOD_STREAM_X86_H

#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#include "stream.h"

#define WIDEST		KCHASE_VECTOR_512
#define HAS_NONTEMPORAL true

/* clang-format off */
/* Repeats @text for the registers 0 to 7, which it calls \r. */
#define EACH(text) \
	asm volatile(".irp r, 0, 1, 2, 3, 4, 5, 6, 7\n" text ".endr" \
		     : : [a] "r"(a), [b] "r"(b), [c] "r"(c) : "memory")

#define SSE_READ	"paddq \\r*16(%[a]), %%xmm\\r\n"
#define SSE_WRITE(mov)	mov " %%xmm0, \\r*16(%[a])\n"
#define SSE_COPY(mov)	"movaps \\r*16(%[b]), %%xmm\\r\n" \
			mov " %%xmm\\r, \\r*16(%[a])\n"
#define SSE_TRIAD(mov)	"movaps \\r*16(%[c]), %%xmm\\r\n" \
			"movaps %%xmm\\r, %%xmm8\n" \
			"paddq %%xmm\\r, %%xmm\\r\n" \
			"paddq \\r*16(%[b]), %%xmm8\n" \
			"paddq %%xmm8, %%xmm\\r\n" \
			mov " %%xmm\\r, \\r*16(%[a])\n"

#define AVX_READ(mm, n)		"vpaddq \\r*" n "(%[a]), " mm "\\r, " mm "\\r\n"
#define AVX_WRITE(mov, mm, n)	"v" mov " " mm "0, \\r*" n "(%[a])\n"
#define AVX_COPY(mov, mm, n)	"vmovaps \\r*" n "(%[b]), " mm "\\r\n" \
				"v" mov " " mm "\\r, \\r*" n "(%[a])\n"
#define AVX_TRIAD(mov, mm, n)	"vmovaps \\r*" n "(%[c]), " mm "\\r\n" \
				"vpaddq \\r*" n "(%[b]), " mm "\\r, " mm "8\n" \
				"vpaddq " mm "\\r, " mm "\\r, " mm "\\r\n" \
				"vpaddq " mm "8, " mm "\\r, " mm "\\r\n" \
				"v" mov " " mm "\\r, \\r*" n "(%[a])\n"

#define BY_WIDTH(sse, avx2, avx512) do { \
	if (vector == KCHASE_VECTOR_128) \
		EACH(sse); \
	else if (vector == KCHASE_VECTOR_256) \
		EACH(avx2); \
	else \
		EACH(avx512); \
} while (0)

#define STORING(name, mov) \
	BY_WIDTH(SSE_##name(mov), AVX_##name(mov, "%%ymm", "32"), AVX_##name(mov, "%%zmm", "64"))
/* clang-format on */

struct vector_state {
};

/* User-Mode Linux takes its features from the host, which saves them all. */
static inline bool kernel_saves(u64 features)
{
#ifdef CONFIG_X86
	return cpu_has_xfeatures(features, NULL);
#else
	return true;
#endif
}

static inline const char *vector_lacks(enum kchase_vector vector)
{
	/* XCR0's bits: SSE and AVX, and then AVX-512's three. */
	const u64 avx = 0x6, avx512 = 0xe6;

	if (vector == KCHASE_VECTOR_256 &&
	    !(boot_cpu_has(X86_FEATURE_AVX2) && kernel_saves(avx)))
		return "AVX2";
	if (vector == KCHASE_VECTOR_512 &&
	    !(boot_cpu_has(X86_FEATURE_AVX512F) && kernel_saves(avx512)))
		return "AVX-512";
	return NULL;
}

static __always_inline void vector_begin(struct vector_state *state)
{
	kernel_fpu_begin();
}

static __always_inline void vector_end(struct vector_state *state,
				       enum kchase_vector vector)
{
	if (vector > KCHASE_VECTOR_128)
		asm volatile("vzeroupper");
	kernel_fpu_end();
}

static __always_inline void vector_clear_sums(enum kchase_vector vector)
{
	const void *a = NULL, *b = NULL, *c = NULL;

	BY_WIDTH("pxor %%xmm\\r, %%xmm\\r\n",
		 "vpxor %%xmm\\r, %%xmm\\r, %%xmm\\r\n",
		 "vpxor %%xmm\\r, %%xmm\\r, %%xmm\\r\n");
}

/* Adds up every word of the registers 0 to 7. */
static __always_inline u64 vector_sum(enum kchase_vector vector)
{
	u64 low, high;

	if (vector == KCHASE_VECTOR_128) {
		asm volatile(".irp r, 1, 2, 3, 4, 5, 6, 7\n"
			     "paddq %%xmm\\r, %%xmm0\n"
			     ".endr\n"
			     "movq %%xmm0, %0\n"
			     "psrldq $8, %%xmm0\n"
			     "movq %%xmm0, %1"
			     : "=r"(low), "=r"(high));
		return low + high;
	}
	if (vector == KCHASE_VECTOR_512)
		asm volatile(".irp r, 0, 1, 2, 3, 4, 5, 6, 7\n"
			     "vextracti64x4 $1, %zmm\\r, %ymm8\n"
			     "vpaddq %ymm8, %ymm\\r, %ymm\\r\n"
			     ".endr");
	asm volatile(".irp r, 1, 2, 3, 4, 5, 6, 7\n"
		     "vpaddq %%ymm\\r, %%ymm0, %%ymm0\n"
		     ".endr\n"
		     "vextracti128 $1, %%ymm0, %%xmm1\n"
		     "vpaddq %%xmm1, %%xmm0, %%xmm0\n"
		     "vmovq %%xmm0, %0\n"
		     "vpextrq $1, %%xmm0, %1"
		     : "=r"(low), "=r"(high));
	return low + high;
}

/* Puts @word all over the register that kind write stores. */
static __always_inline void vector_spread(enum kchase_vector vector, u64 word)
{
	if (vector == KCHASE_VECTOR_128)
		asm volatile("movq %0, %%xmm0\n"
			     "punpcklqdq %%xmm0, %%xmm0"
			     :
			     : "r"(word));
	else if (vector == KCHASE_VECTOR_256)
		asm volatile("vmovq %0, %%xmm0\n"
			     "vpbroadcastq %%xmm0, %%ymm0"
			     :
			     : "r"(word));
	else
		asm volatile("vpbroadcastq %0, %%zmm0" : : "r"(word));
}

/* Works on eight vectors of each array. */
static __always_inline void vector_step(u64 *a, const u64 *b, const u64 *c,
					enum kchase_stream_kind kind,
					enum kchase_vector vector,
					bool nontemporal)
{
	if (kind == KCHASE_STREAM_READ)
		BY_WIDTH(SSE_READ, AVX_READ("%%ymm", "32"),
			 AVX_READ("%%zmm", "64"));
	else if (kind == KCHASE_STREAM_WRITE && nontemporal)
		STORING(WRITE, "movntps");
	else if (kind == KCHASE_STREAM_WRITE)
		STORING(WRITE, "movaps");
	else if (kind == KCHASE_STREAM_COPY && nontemporal)
		STORING(COPY, "movntps");
	else if (kind == KCHASE_STREAM_COPY)
		STORING(COPY, "movaps");
	else if (nontemporal)
		STORING(TRIAD, "movntps");
	else
		STORING(TRIAD, "movaps");
}

static __always_inline void store_nontemporal(u64 *to, u64 first, u64 second)
{
	asm volatile("movnti %2, %0\n"
		     "movnti %3, %1"
		     : "=m"(to[0]), "=m"(to[1])
		     : "r"(first), "r"(second));
}

static __always_inline void drain_nontemporal(void)
{
	asm volatile("sfence" : : : "memory");
}

#endif /* KMOD_STREAM_X86_H */
