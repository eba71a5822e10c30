// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <stdlib.h>

#include <kchase/units.h>

#include "chasectl/caches.h"

static bool read_cache_file(u32 cpu, u32 index, const char *name, char text[32])
{
	char path[PATH_MAX];
	FILE *file;
	bool ok;

	snprintf(path, sizeof(path),
		 "/sys/devices/system/cpu/cpu%u/cache/index%u/%s", cpu, index,
		 name);
	file = fopen(path, "re");
	ok = file && fscanf(file, "%31s", text) == 1;
	if (file)
		fclose(file);
	return ok;
}

void caches_read(struct caches *caches, u32 cpu)
{
	char type[32], level[32], size[32];
	u32 index;

	caches->count = 0;
	for (index = 0;
	     index < MAX_CACHES && read_cache_file(cpu, index, "type", type);
	     index++) {
		struct cache *cache = &caches->cache[caches->count];

		if (strcmp(type, "Instruction") != 0 &&
		    read_cache_file(cpu, index, "level", level) &&
		    read_cache_file(cpu, index, "size", size) &&
		    !kchase_parse_size(size, &cache->size_bytes)) {
			cache->level = (unsigned int)strtoul(level, NULL, 10);
			caches->count++;
		}
	}
}

u64 caches_bytes(const struct caches *caches, unsigned int level)
{
	u32 i;

	for (i = 0; i < caches->count; i++)
		if (caches->cache[i].level == level)
			return caches->cache[i].size_bytes;
	return 0;
}
