// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints whether this CPU's CMPXCHG16B is absent, broken or sound. */
#include <stdio.h>

#ifdef __x86_64__

#include <cpuid.h>

/* Bits that are reserved in EFLAGS, and so always clear. */
#define RESERVED 0x7f000000UL

/* Build with -mno-red-zone. */
static unsigned long flags_after_exchange(void)
{
	static unsigned long pair[2] __attribute__((aligned(16)));
	unsigned long sum = 1, flags;

	/* POPF makes QEMU store the flags whole, and ADD reuses their place. */
	__asm__ volatile(
		"pushfq; popfq; add %[bits], %[sum];"
		"cmpxchg16b %[pair]; pushfq; pop %[flags]"
		: [flags] "=r"(flags), [sum] "+r"(sum), [pair] "+m"(pair)
		: [bits] "r"(RESERVED), "a"(0UL), "b"(0UL), "c"(0UL), "d"(0UL)
		: "cc");
	return flags;
}

static const char *verdict(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & bit_CMPXCHG16B))
		return "absent";
	return flags_after_exchange() & RESERVED ? "broken" : "sound";
}

#else

static const char *verdict(void)
{
	return "absent";
}

#endif

int main(void)
{
	return puts(verdict()) == EOF;
}
