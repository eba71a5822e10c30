/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins the shards of one experiment. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "results/reader.h"

/**
 * results_merge() - copy shards into a new folder of the whole experiment
 * @shards: of struct results; at least one, and none is changed
 * @dir: must be missing or empty
 * @error: set, before anything is written, if the shards are of different
 *         experiments or hold the same repeat
 *
 * The copy is made aside and then moved into place, the index last. A merge that
 * fails or is killed while it copies can simply be run again.
 *
 * Return: true on success.
 */
bool results_merge(const GPtrArray *shards, const char *dir, GError **error);

#endif /* RESULTS_MERGE_H */
