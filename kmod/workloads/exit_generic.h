/* SPDX-License-Identifier: GPL-2.0 */
/* The exits of other machines. Of those, only User-Mode Linux on x86 has one. */
#ifndef KMOD_EXIT_GENERIC_H
#define KMOD_EXIT_GENERIC_H

static inline const char *exit_lacks(u32 kind)
{
#ifdef __x86_64__
	if (kind == KCHASE_EXIT_CPUID)
		return NULL;
#endif
	return IS_ENABLED(CONFIG_UML) ? "a kernel that is not a process" :
					"x86 or arm64";
}

static inline phys_addr_t exit_address(u32 kind)
{
	return 0;
}

static __always_inline void exit_once(u32 kind, void __iomem *reg)
{
#ifdef __x86_64__
	u32 leaf = 0;

	asm volatile("cpuid" : "+a"(leaf) : : "ebx", "ecx", "edx", "memory");
#endif
}

#endif /* KMOD_EXIT_GENERIC_H */
