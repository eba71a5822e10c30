// SPDX-License-Identifier: GPL-2.0
/*
 * How much memory a run may take. Its pages cannot be moved, so it gets none of
 * the movable zone or of CMA, which the kernel's own estimate includes.
 */
#include <linux/nodemask.h>

#include "alloc.h"

/* Left to the rest of the system: this much, and a 64th of all memory. */
#define RESERVE_BYTES (8ULL << 20)

static u64 spare_pages(struct zone *zone)
{
	return zone_page_state(zone, NR_FREE_PAGES) +
	       zone_page_state(zone, NR_ZONE_INACTIVE_FILE) +
	       zone_page_state(zone, NR_ZONE_ACTIVE_FILE);
}

static u64 spare_movable_pages(int node)
{
	struct zone *zones = NODE_DATA(node)->node_zones;
	u64 pages = spare_pages(&zones[ZONE_MOVABLE]);
	int i;

	for (i = 0; i < ZONE_MOVABLE; i++)
		pages += zone_page_state(&zones[i], NR_FREE_CMA_PAGES);
	return pages;
}

u64 kchase_node_available_bytes(int node)
{
	u64 pages = 0;
	int i;

	for (i = 0; i <= ZONE_MOVABLE; i++)
		pages += spare_pages(&NODE_DATA(node)->node_zones[i]);
	return (pages - min(pages, spare_movable_pages(node))) << PAGE_SHIFT;
}

u64 kchase_available_bytes(void)
{
	u64 withheld = (RESERVE_BYTES >> PAGE_SHIFT) + totalram_pages() / 64;
	u64 pages = si_mem_available();
	int node;

	for_each_node_state(node, N_MEMORY)
		withheld += spare_movable_pages(node);
	return (pages - min(pages, withheld)) << PAGE_SHIFT;
}

/* The list of its pages comes from kmalloc(), which may double that. */
u64 kchase_valloc_cost(u64 bytes)
{
	return DIV_ROUND_UP(bytes, PAGE_SIZE) *
	       (PAGE_SIZE + 2 * sizeof(struct page *) + KCHASE_MAPPING_BYTES);
}

u64 kchase_alloc_cost(u64 bytes)
{
	u64 cost = kchase_valloc_cost(bytes);

	if (bytes > KMALLOC_MAX_SIZE)
		return cost;
	return max_t(u64, cost,
		     roundup_pow_of_two(max_t(u64, bytes, KCHASE_APART)));
}
