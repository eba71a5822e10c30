// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <stdlib.h>

#include <kchase/units.h>

#include "chasectl/sweep/sweep.h"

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

void sweep_find_caches(struct sweep *sweep, u32 cpu)
{
	char type[32], level[32], size[32];
	u32 index;

	for (index = 0; index < SWEEP_MAX_CACHES &&
			read_cache_file(cpu, index, "type", type);
	     index++) {
		struct sweep_cache *cache = &sweep->caches[sweep->nr_caches];

		if (strcmp(type, "Instruction") != 0 &&
		    read_cache_file(cpu, index, "level", level) &&
		    read_cache_file(cpu, index, "size", size) &&
		    !kchase_parse_size(size, &cache->size_bytes)) {
			cache->level = (unsigned int)strtoul(level, NULL, 10);
			sweep->nr_caches++;
		}
	}
}
