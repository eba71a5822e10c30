/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What knobs share that are files under /sys or /proc/sys. */
#ifndef HOST_ATTRIBUTE_H
#define HOST_ATTRIBUTE_H

#include "run/host/knobs.h"

#define THP_DIR	       "/sys/kernel/mm/transparent_hugepage"
#define THP_FILE       THP_DIR "/enabled"
#define THP_SHMEM_FILE THP_DIR "/shmem_enabled"
#define ZSWAP_FILE     "/sys/module/zswap/parameters/enabled"
#define LRU_GEN_FILE   "/sys/kernel/mm/lru_gen/enabled"

/* Reads a count, or a word such as "on" or "N". */
bool attribute_number(const char *text, u64 *number);

/* Whether two spellings are one value to the kernel: 16 and 0x10, Y and 1. */
bool attribute_equal(const char *a, const char *b);

/* Whether @path holds @value, or could be made to. */
bool attribute_check(const char *path, const char *value, GError **error);

/* Records the old value, and writes @value. */
bool attribute_write(struct journal *journal, const char *path,
		     const char *value, GError **error);

/* The same, unless @path has it already. */
bool attribute_set(struct journal *journal, const char *path, const char *value,
		   GError **error);

/* Fails unless @path reads back as @value. */
bool attribute_holds(const char *path, const char *value, GError **error);

bool attribute_undo(const struct change *change, GError **error);
extern const struct undo file_undo[];

void attribute_describe(json_object *state, const char *key, const char *path);

#endif /* HOST_ATTRIBUTE_H */
