// SPDX-License-Identifier: GPL-2.0
#include <linux/nodemask.h>
#include <linux/random.h>
#include <linux/vmalloc.h>

#include "alloc.h"
#include "arena.h"
#include "workload.h"

#define CHUNK_ORDER (KCHASE_CHUNK_SHIFT - PAGE_SHIFT)
#define CHUNK_PAGES (1UL << CHUNK_ORDER)

/* Below this, whole chunks would be too coarse to follow the nodes' weights. */
#define FINE_WEIGHTS_PAGES (SZ_256M >> PAGE_SHIFT)

/* The direct map is split round kernel text and the like, but not often. */
#define MAX_SPLIT_CHUNKS 64

/* Returns the size of the page that maps @address, or 0 if that is unknown. */
static u64 mapped_page_bytes(const void *address)
{
#ifdef CONFIG_X86
	unsigned int level;

	return lookup_address((unsigned long)address, &level) ?
		       page_level_size(level) :
		       0;
#else
	return is_vmalloc_addr(address) ? PAGE_SIZE : 0;
#endif
}

static u64 total_weight(const struct kchase_nodes *nodes)
{
	u64 total = 0;
	u32 i;

	for (i = 0; i < nodes->count; i++)
		total += nodes->weight[i];
	return total;
}

int kchase_arena_check(const struct kchase_job *job, u64 bytes,
		       struct kchase_error *error)
{
	const struct kchase_nodes *nodes = &job->knobs->nodes;
	const char *name = job->knobs->schema->name;
	u32 i;

	if (KNOB(job->knobs, PAGES) == KCHASE_PAGES_LARGE &&
	    !IS_ENABLED(CONFIG_X86))
		return kchase_refuse(
			error, -EOPNOTSUPP,
			"%s: pages large is x86-only: elsewhere a module cannot verify them",
			name);
	for (i = 0; i < nodes->count; i++) {
		u64 share = kchase_muldiv(bytes, nodes->weight[i],
					  total_weight(nodes));
		int node = nodes->node[i];
		u64 room;

		if (node >= MAX_NUMNODES || !node_state(node, N_MEMORY))
			return kchase_refuse(
				error, -ENODEV,
				"%s: nodes names node %d, which has no memory: those with memory are %*pbl",
				name, node,
				nodemask_pr_args(&node_states[N_MEMORY]));
		room = kchase_node_available_bytes(node) +
		       kchase_results_bytes(node);
		if (share > room)
			return kchase_refuse(
				error, -ENOMEM,
				"%s: nodes puts %llu MiB on node %d, and the limit is the %llu MiB available there",
				name, share / SZ_1M, node, room / SZ_1M);
	}
	return 0;
}

static u64 rounded_bytes(const struct kchase_job *job, u64 bytes)
{
	bool large = KNOB(job->knobs, PAGES) == KCHASE_PAGES_LARGE;

	return round_up(bytes, large ? KCHASE_CHUNK_BYTES : PAGE_SIZE);
}

/* What vmap() takes. */
static u64 mapping_bytes(const struct kchase_job *job, u64 pages)
{
	if (KNOB(job->knobs, PAGES) == KCHASE_PAGES_LARGE)
		return 0;
	return pages * KCHASE_MAPPING_BYTES;
}

u64 kchase_arena_memory(const struct kchase_job *job, u64 bytes)
{
	u64 pages = rounded_bytes(job, bytes) >> PAGE_SHIFT;

	return pages * (PAGE_SIZE + sizeof(struct page *)) +
	       mapping_bytes(job, pages);
}

static unsigned long nr_chunks(const struct kchase_arena *arena)
{
	return DIV_ROUND_UP(arena->nr_pages, CHUNK_PAGES);
}

u64 kchase_arena_seed(const struct kchase_job *job)
{
	if (KNOB(job->knobs, FILL) == KCHASE_FILL_DUP)
		return job->index;
	return kchase_worker_seed(job->workers);
}

int kchase_arena_create(struct kchase_arena *arena, struct kchase_job *job,
			u64 bytes)
{
	arena->job = job;
	kchase_fill_init(&arena->fill, job->knobs, kchase_arena_seed(job),
			 get_random_u64());
	arena->large = KNOB(job->knobs, PAGES) == KCHASE_PAGES_LARGE;
	arena->nr_pages = rounded_bytes(job, bytes) >> PAGE_SHIFT;
	if (!bytes)
		return 0;
	/* This table can be past the 2 GiB at which kvmalloc() stops. */
	arena->pages = kchase_valloc(arena->nr_pages * sizeof(*arena->pages));
	arena->chunks = kchase_alloc(nr_chunks(arena) * sizeof(*arena->chunks),
				     NUMA_NO_NODE);
	if (!arena->pages || !arena->chunks)
		return kchase_job_fail(job, -ENOMEM,
				       "no memory for the arena's tables");
	return 0;
}

static int weighted_node(const struct kchase_nodes *nodes, u64 index)
{
	u64 point = kchase_spread(index, total_weight(nodes));
	u32 i;

	for (i = 0; point >= nodes->weight[i]; i++)
		point -= nodes->weight[i];
	return nodes->node[i];
}

/* Unless it may @insist, it neither reclaims nor leaves this thread's node. */
static struct page *take_pages(int node, unsigned int order, bool insist)
{
	gfp_t gfp = KCHASE_GFP;
	struct page *page;

	if (!insist)
		gfp &= ~(__GFP_RECLAIM | __GFP_RETRY_MAYFAIL);
	if (node != NUMA_NO_NODE)
		return alloc_pages_node(node, gfp | __GFP_THISNODE, order);
	/* The allocator would take a far node's large page before it compacts. */
	page = order ? alloc_pages_node(node, gfp | __GFP_THISNODE, order) :
		       NULL;
	return page || !insist ? page : alloc_pages_node(node, gfp, order);
}

/* Returns a chunk that one large page maps, or NULL. */
static struct page *take_large(int node)
{
	struct page *page, *split, *next;
	LIST_HEAD(set_aside);
	int tries;

	for (tries = 0; tries < MAX_SPLIT_CHUNKS; tries++) {
		page = take_pages(node, CHUNK_ORDER, true);
		if (!page ||
		    mapped_page_bytes(page_address(page)) >= KCHASE_CHUNK_BYTES)
			break;
		list_add(&page->lru, &set_aside);
		page = NULL;
		if (!kchase_available_bytes())
			break;
	}
	list_for_each_entry_safe(split, next, &set_aside, lru)
		__free_pages(split, CHUNK_ORDER);
	return page;
}

/*
 * A host backs a page only once it is written, and may merge pages that are
 * alike. A word that no other page has prevents both, at far less cost than
 * clearing the page. The salt is for other guests, which have the same frames.
 */
static void claim_page(const struct kchase_arena *arena, struct page *page)
{
	*(u64 *)page_address(page) = page_to_pfn(page) ^ arena->fill.salt;
}

static void write_page(const struct kchase_arena *arena, unsigned long index)
{
	const u32 blocks = PAGE_SIZE / KCHASE_FILL_BLOCK;
	void *address = page_address(arena->pages[index]);
	u32 i;

	if (KNOB(arena->job->knobs, FILL) == KCHASE_FILL_SPARSE) {
		claim_page(arena, arena->pages[index]);
		return;
	}
	for (i = 0; i < blocks; i++)
		kchase_fill_block(&arena->fill, address + i * KCHASE_FILL_BLOCK,
				  index * blocks + i);
}

static int fill_chunk(struct kchase_arena *arena, unsigned long chunk)
{
	const struct kchase_nodes *nodes = &arena->job->knobs->nodes;
	unsigned long at = chunk * CHUNK_PAGES, i;
	unsigned long end = min(at + CHUNK_PAGES, arena->nr_pages);
	bool fine = !arena->large && nodes->count > 1 &&
		    arena->nr_pages < FINE_WEIGHTS_PAGES;
	unsigned int order = fine ? 0 : CHUNK_ORDER;

	while (at < end) {
		int node = nodes->count ?
				   weighted_node(nodes, fine ? at : chunk) :
				   NUMA_NO_NODE;
		struct page *page;

		order = min_t(unsigned int, order, ilog2(end - at));
		page = arena->large ? take_large(node) :
				      take_pages(node, order, !order);
		if (!page && (arena->large || !order))
			return -ENOMEM;
		if (!page) {
			order--;
			continue;
		}
		set_page_private(page, order);
		for (i = 0; i < 1UL << order; i++, at++) {
			arena->pages[at] = pfn_to_page(page_to_pfn(page) + i);
			write_page(arena, at);
		}
	}
	return 0;
}

int kchase_arena_fill(struct kchase_arena *arena, struct kchase_worker *worker)
{
	struct kchase_job *job = arena->job;
	unsigned long chunk =
		nr_chunks(arena) * worker->index / job->nr_workers;
	unsigned long end =
		nr_chunks(arena) * (worker->index + 1) / job->nr_workers;

	for (; chunk < end; chunk++) {
		/* Others may have taken memory since the run was admitted. */
		if (!kchase_available_bytes())
			return kchase_job_fail(
				job, -ENOMEM,
				"memory ran short during set-up: lower size");
		if (fill_chunk(arena, chunk))
			return kchase_job_fail(
				job, -ENOMEM,
				arena->large ?
					"too few free large pages: lower size, or use pages base" :
					"too few free pages for the arena: lower size");
		if (!kchase_setup_tick(worker,
				       KCHASE_ARENA_UNITS(KCHASE_CHUNK_BYTES)))
			return -EINTR;
	}
	return 0;
}

/* Asks the pages where they are, since the allocator may have had its way. */
static int describe_nodes(struct kchase_arena *arena)
{
	u64 *bytes = kchase_alloc(nr_node_ids * sizeof(*bytes), NUMA_NO_NODE);
	unsigned int node, listed = 0;
	unsigned long at, pages;
	size_t len = 0;

	if (!bytes)
		return -ENOMEM;
	for (at = 0; at < arena->nr_pages; at += pages) {
		pages = 1UL << page_private(arena->pages[at]);
		bytes[page_to_nid(arena->pages[at])] += pages << PAGE_SHIFT;
	}
	for (node = 0; node < nr_node_ids; node++)
		if (bytes[node] && listed++ < KCHASE_MAX_NODES)
			len += scnprintf(arena->node_bytes + len,
					 sizeof(arena->node_bytes) - len,
					 "%s%u:%llu", len ? "," : "", node,
					 bytes[node]);
	if (listed > KCHASE_MAX_NODES)
		arena->node_bytes[0] = '\0';
	kvfree(bytes);
	return 0;
}

int kchase_arena_map(struct kchase_arena *arena, struct kchase_worker *worker)
{
	unsigned long chunk;

	if (worker->index || !arena->nr_pages)
		return 0;
	/* vmap() would sooner wake the OOM killer than fail. */
	if (!arena->large && kchase_available_bytes() >=
				     mapping_bytes(arena->job, arena->nr_pages))
		arena->mapping = vmap(arena->pages, arena->nr_pages, VM_MAP,
				      PAGE_KERNEL);
	if ((!arena->large && !arena->mapping) || describe_nodes(arena))
		return kchase_job_fail(arena->job, -ENOMEM,
				       "cannot map the arena");

	arena->page_bytes = U64_MAX;
	for (chunk = 0; chunk < nr_chunks(arena); chunk++) {
		void *address =
			arena->large ?
				page_address(
					arena->pages[chunk * CHUNK_PAGES]) :
				arena->mapping + chunk * KCHASE_CHUNK_BYTES;

		arena->chunks[chunk] = address;
		arena->page_bytes =
			min(arena->page_bytes, mapped_page_bytes(address));
	}
	return 0;
}

void kchase_arena_restore(const struct kchase_arena *arena, u64 offset)
{
	u64 *block = kchase_chunks_at(arena->chunks, offset);

	if (KNOB(arena->job->knobs, FILL) == KCHASE_FILL_SPARSE)
		*block = offset ^ arena->fill.salt;
	else
		kchase_fill_block(&arena->fill, block,
				  offset / KCHASE_FILL_BLOCK);
}

void kchase_arena_free(struct kchase_arena *arena)
{
	unsigned long at = 0;

	if (arena->mapping)
		vunmap(arena->mapping);
	while (arena->pages && at < arena->nr_pages) {
		struct page *page = arena->pages[at];
		unsigned int order = page ? page_private(page) : 0;

		if (page) {
			set_page_private(page, 0);
			__free_pages(page, order);
			cond_resched();
		}
		at += 1UL << order;
	}
	vfree(arena->pages);
	kvfree(arena->chunks);
	arena->mapping = NULL;
	arena->pages = NULL;
	arena->chunks = NULL;
}

void kchase_arena_report(const struct kchase_arena *arena,
			 struct kchase_figures *figures)
{
	if (arena->page_bytes)
		FIGURE(figures, PAGE_SIZE) = arena->page_bytes;
	memcpy(figures->text, arena->node_bytes, sizeof(figures->text));
}
