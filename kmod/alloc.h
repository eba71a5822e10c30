/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that fails rather than wake the OOM killer. */
#ifndef KMOD_ALLOC_H
#define KMOD_ALLOC_H

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"

#define KCHASE_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* What mapping a page takes: a page table entry, and KASAN's shadow. */
#define KCHASE_MAPPING_BYTES \
	(sizeof(pte_t) + (IS_ENABLED(CONFIG_KASAN_VMALLOC) ? PAGE_SIZE / 8 : 0))

/* The memory that a run may still take, in all and from @node. */
u64 kchase_available_bytes(void);
u64 kchase_node_available_bytes(int node);

/* What kchase_valloc() takes for @bytes, with its tables. */
u64 kchase_valloc_cost(u64 bytes);

/* What kchase_alloc() takes for @bytes: up to twice as much. */
u64 kchase_alloc_cost(u64 bytes);

/* Zeroed pages near this CPU, and no more than it takes. kvfree() frees them. */
static inline void *kchase_valloc(size_t bytes)
{
	return __vmalloc(bytes, KCHASE_GFP | __GFP_ZERO);
}

/* Zeroed memory that shares no cache line with other data. kvfree() frees it. */
static inline void *kchase_alloc(size_t bytes, int node)
{
	/* Only powers of two are sure to be aligned. */
	if (bytes < PAGE_SIZE)
		bytes = roundup_pow_of_two(max_t(size_t, bytes, KCHASE_APART));
	if (bytes > INT_MAX)
		return NULL;
	return kvzalloc_node(bytes, KCHASE_GFP, node);
}

#endif /* KMOD_ALLOC_H */
