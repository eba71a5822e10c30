/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "Did you mean": the known name that a misspelt one is closest to. */
#ifndef LIB_NEAREST_H
#define LIB_NEAREST_H

#include <stddef.h>

/*
 * Returns how many insertions, deletions, changes and swaps of neighbours turn
 * @a into @b, ignoring case. Only the first 63 characters of each count.
 */
size_t nearest_distance(const char *a, const char *b);

/*
 * Returns the closest of @names, which ends with NULL, among those that @typed
 * misspells or abbreviates; NULL if there is none.
 */
const char *nearest_name(const char *typed, const char *const *names);

#endif /* LIB_NEAREST_H */
