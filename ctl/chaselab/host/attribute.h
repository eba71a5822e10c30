/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Knobs that are one writable file: THP, MGLRU and live module parameters. */
#ifndef HOST_ATTRIBUTE_H
#define HOST_ATTRIBUTE_H

#include "host/journal.h"

#define THP_DIR	       "/sys/kernel/mm/transparent_hugepage"
#define THP_FILE       THP_DIR "/enabled"
#define THP_SHMEM_FILE THP_DIR "/shmem_enabled"
#define LRU_GEN_FILE   "/sys/kernel/mm/lru_gen/enabled"

/* Whether two spellings are one value to the kernel: 16 and 0x10, Y and 1. */
bool attribute_equal(const char *a, const char *b);

/* Whether @path holds @value, or could be made to. */
bool attribute_check(const char *path, const char *value, GError **error);

/* Records the old value, writes @value and reads it back. */
bool attribute_set(struct journal *journal, const char *path, const char *value,
		   GError **error);

bool attribute_undo(const struct change *change, GError **error);

/* @shmem: the guests' memory is a memfd, which has a knob of its own. */
bool thp_check(const char *value, bool shmem, GError **error);
bool thp_set(struct journal *journal, const char *value, bool shmem,
	     GError **error);

bool lru_gen_check(GError **error);

/* Bits that this kernel or CPU lacks get a sentence in @warnings. */
bool lru_gen_set(struct journal *journal, const char *value,
		 GPtrArray *warnings, GError **error);

#endif /* HOST_ATTRIBUTE_H */
