/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory of any size, on chosen nodes and with a known page size. The
 * threads allocate it together, a chunk at a time, so that set-up can be stopped.
 */
#ifndef KMOD_ARENA_H
#define KMOD_ARENA_H

#include <kchase/chain.h>
#include <kchase/fill.h>

#include "core.h"

/* What a byte of arena adds to a job's set-up units: a link is about 256. */
#define KCHASE_ARENA_UNITS(bytes) ((bytes) / 256)

/**
 * struct kchase_arena - the memory, and what was really got
 * @job: whose knobs pages, nodes and fill apply
 * @large: use the kernel's direct map, and not a mapping of base pages
 * @fill: what its pages hold
 * @nr_pages: its size
 * @pages: each page; the first of an allocation has its order in ->private
 * @mapping: of all pages, unless @large
 * @chunks: the address of each chunk, for kchase_chunks_at()
 * @page_bytes: the smallest page that maps any of it
 * @node_bytes: where it lies, as text
 */
struct kchase_arena {
	struct kchase_job *job;
	bool large;
	struct kchase_fill fill;
	unsigned long nr_pages;
	struct page **pages;
	void *mapping;
	void **chunks;
	u64 page_bytes;
	char node_bytes[KCHASE_FIGURE_TEXT_LEN];
};

/* Refuses pages or nodes that this machine cannot give for @bytes. */
int kchase_arena_check(const struct kchase_job *job, u64 bytes,
		       struct kchase_error *error);

/* What an arena of @bytes takes, with its page tables. */
u64 kchase_arena_memory(const struct kchase_job *job, u64 bytes);

/* For all that is random in it. With fill dup, every run has the same one. */
u64 kchase_arena_seed(const struct kchase_job *job);

/* The three stages of set-up: once, in every thread, and in the first thread. */
int kchase_arena_create(struct kchase_arena *arena, struct kchase_job *job,
			u64 bytes);
int kchase_arena_fill(struct kchase_arena *arena, struct kchase_worker *worker);
int kchase_arena_map(struct kchase_arena *arena, struct kchase_worker *worker);

/* Gives the block at @offset its fill again. */
void kchase_arena_restore(const struct kchase_arena *arena, u64 offset);

/* Takes an arena at any stage, a zeroed one too. */
void kchase_arena_free(struct kchase_arena *arena);

void kchase_arena_report(const struct kchase_arena *arena,
			 struct kchase_figures *figures);

#endif /* KMOD_ARENA_H */
