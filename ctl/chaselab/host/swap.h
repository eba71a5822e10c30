/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The swap setting: zram:SIZE, or a device or file that is swap already. The
 * only thing ever formatted is a zram device that has just been made.
 */
#ifndef HOST_SWAP_H
#define HOST_SWAP_H

#include "host/journal.h"

bool swap_check(const char *value, GError **error);

/* Turns it on ahead of the host's other swap, which stays on. */
bool swap_set(struct journal *journal, const char *value, GError **error);

bool swap_undo(const struct change *change, GError **error);
bool swap_undo_zram(const struct change *change, GError **error);

/* A new string such as "/dev/zram0 1024 MiB", "none", or NULL if unknown. */
char *swap_describe(void);

#endif /* HOST_SWAP_H */
