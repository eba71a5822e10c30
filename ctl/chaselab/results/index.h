/* SPDX-License-Identifier: GPL-2.0-or-later */
/* results.json: what experiment a directory holds. */
#ifndef RESULTS_INDEX_H
#define RESULTS_INDEX_H

#include "experiment/schedule.h"
#include "util/json.h"

#define INDEX_COMMAND  "command"
#define INDEX_DECLARED "better_declared"
#define INDEX_GATE     "gate_pct"

/* Stands for the destination of --site in a command that is saved. */
#define SITE_ALIAS "ssh:HOST"

/* How a run was asked for: a @command that repeats it, or NULL; and its gate, or NULL. */
struct invocation {
	const char *const *command;
	const double *gate_pct;
};

void results_index_set_invocation(json_object *index, struct invocation how);

/* Whether a setting's @key is "better" or "better.NAME", perhaps of a group. */
bool results_key_is_direction(const char *key);

json_object *results_index_new(const struct experiment *experiment,
			       struct shard shard);

/*
 * Reads the index of @dir, and checks its format and its shape: cases and arms
 * are names within their limits, with a cell for each pair.
 */
json_object *results_index_load(const char *dir, GError **error);

struct shard results_index_shard(json_object *index);
void results_index_set_shard(json_object *index, struct shard shard);

/*
 * How two indexes differ in their cases, arms or settings, as a new string;
 * NULL if they are of the same experiment.
 */
char *results_index_difference(json_object *a, json_object *b);

/* The time now, as the directory's files give it. */
char *results_timestamp(void);

#endif /* RESULTS_INDEX_H */
