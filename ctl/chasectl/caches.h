/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The data caches of a CPU, as sysfs lists them. A hypervisor may have made them up. */
#ifndef CHASECTL_CACHES_H
#define CHASECTL_CACHES_H

#include <kchase/base.h>

#define MAX_CACHES 8

struct cache {
	unsigned int level;
	u64 size_bytes;
};

/* Smallest first. */
struct caches {
	u32 count;
	struct cache cache[MAX_CACHES];
};

void caches_read(struct caches *caches, u32 cpu);

/* The size of the one at that @level, or 0. */
u64 caches_bytes(const struct caches *caches, unsigned int level);

#endif /* CHASECTL_CACHES_H */
