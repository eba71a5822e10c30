/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The figures of one repeat: a value of each metric that it could measure. */
#ifndef ANALYSIS_FIGURES_H
#define ANALYSIS_FIGURES_H

#include "analysis/profile.h"

/* @value is finite. A command's is as printed, which may vary: see row_convert(). */
struct figure_value {
	struct metric metric;
	double value;
};

/*
 * Reads @trial alone from the results directory @dir. Returns an array of struct
 * figure_value, which owns their texts; NULL if the repeat failed or cannot be
 * read.
 */
GArray *figures_of_repeat(const char *dir, const struct trial *trial);

/*
 * The same for a @repeat that is in hand, whose @failure and @stalled it sets.
 * @settings are its cell's, as in results.json. A good repeat fills @context.
 */
GArray *figures_measure(struct repeat *repeat, json_object *settings,
			struct profile_context *context);

/* The same for what "chasectl stats --json" printed. */
GArray *figures_of_stats(json_object *stats);

/* A new string, with which the names of a job's metrics start: "", "victim.job1.". */
char *part_new(const char *group, unsigned int job);

/* The same for a title: "", "victim, job 1". */
char *part_title(const char *part);

/* Of a guest's record, or of a group's settings. */
bool guest_is_load(json_object *guest);

/* What a job of "chasectl stats" counts, as a new string: "loads". */
char *metric_op_unit(json_object *job);

/* Its enum kchase_workload_id, or -1 for one that this chaselab does not know. */
int metric_workload(json_object *job);

#endif /* ANALYSIS_FIGURES_H */
