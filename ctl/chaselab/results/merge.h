/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins the shards of one experiment. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "results/reader.h"

/*
 * Copies @shards, at least one struct results, into @dir, which must be missing
 * or empty. Nothing is written if they are of different experiments or hold the
 * same repeat. The copy is made aside and then moved into place, the index last.
 * A merge that fails or is killed while it copies can simply be run again.
 */
bool results_merge(const GPtrArray *shards, const char *dir, GError **error);

#endif /* RESULTS_MERGE_H */
