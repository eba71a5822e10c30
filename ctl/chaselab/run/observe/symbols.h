/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for a kernel's sampled addresses. Each guest has its own KASLR offset,
 * so each is resolved against its own kallsyms. That file is streamed and not
 * kept: perf would hold all of them in memory at once.
 */
#ifndef OBSERVE_SYMBOLS_H
#define OBSERVE_SYMBOLS_H

#include <glib.h>

#include <kchase/base.h>

/* An address that was sampled. */
struct hit {
	u64 address; /* in that kernel */
	u64 samples; /* how often */
	u64 start; /* the address of its symbol */
	/* NULL, "NAME", or "NAME\tMODULE"; a reference-counted string. */
	char *symbol;
};

/* An empty array of struct hit that releases their symbols. */
GArray *hits_new(void);

/**
 * symbols_resolve() - name what can be named
 * @hits: sorted by address on return
 * @kallsyms: the guest's /proc/kallsyms, which is not trusted
 *
 * Return: how many symbols with an address other than 0 @kallsyms has.
 */
u64 symbols_resolve(GArray *hits, FILE *kallsyms);

/* After that: the hit at @address, or NULL. */
struct hit *symbols_find(GArray *hits, u64 address);

/* Whether time in @symbol is time spent waiting for a lock. */
bool symbol_is_slow_path(const char *symbol);

/* Whether an arm64 host takes the interrupts that stop a guest in @symbol. */
bool symbol_leaves_guest(const char *symbol);

/* Whether @symbol's job is to turn interrupts back on. */
bool symbol_enables_interrupts(const char *symbol);

#endif /* OBSERVE_SYMBOLS_H */
