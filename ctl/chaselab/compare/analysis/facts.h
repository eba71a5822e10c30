/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The circumstances of a set of repeats: for each name, such as "host.kernel",
 * the distinct values that it had. A set of facts is a GTree, ordered by name.
 * A fact that is null, or missing, is unknown, which counts as a value.
 */
#ifndef ANALYSIS_FACTS_H
#define ANALYSIS_FACTS_H

#include "util/json.h"

GTree *facts_new(void);

/* Adds every leaf of @value, named by @prefix and its path. */
void facts_add(GTree *facts, const char *prefix, json_object *value);

/* Adds one. */
void facts_add_text(GTree *facts, const char *name, const char *text);

/* Adds the values that @name has in @other. */
void facts_copy(GTree *facts, GTree *other, const char *name);

/* Adds all of @other. */
void facts_merge(GTree *facts, GTree *other);

/* Adds as unknown each name under @prefix that only @other has. */
void facts_pad(GTree *facts, GTree *other, const char *prefix);

/* Whether @name had the same values in both, in any order. */
bool facts_agree(GTree *facts, GTree *other, const char *name);

/* Whether @name had any value but unknown. */
bool facts_known(GTree *facts, const char *name);

/* How many values @name had; and how many but unknown. */
unsigned int facts_count(GTree *facts, const char *name);
unsigned int facts_count_known(GTree *facts, const char *name);

/* Its values as a new string, "a | b"; "n/a" if it had none. See privacy.h first. */
char *facts_text(GTree *facts, const char *name);

#endif /* ANALYSIS_FACTS_H */
