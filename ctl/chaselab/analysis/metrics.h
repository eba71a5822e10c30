/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folds the guests of one repeat into one value of each metric. */
#ifndef ANALYSIS_METRICS_H
#define ANALYSIS_METRICS_H

#include "analysis/dataset.h"

struct fleet_metrics;

/* @settings are the cell's, from results.json. */
struct fleet_metrics *fleet_metrics_new(json_object *settings);

/* Takes a guest's record. False if it lacks its result. */
bool fleet_metrics_add(struct fleet_metrics *fleet, json_object *guest);

/* Gives @group the fleet's values, and the host's from the repeat's @record. */
bool fleet_metrics_commit(const struct fleet_metrics *fleet,
			  json_object *record, struct row *row,
			  struct group *group, GError **error);

/* How many jobs each guest ran; 0 for a command. */
unsigned int fleet_metrics_jobs(const struct fleet_metrics *fleet);

/* The first job's operations a second; NAN for a command. */
double fleet_metrics_rate(const struct fleet_metrics *fleet);

/* The share of all jobs' thread time that went in waiting for locks, or NAN. */
double fleet_metrics_wait_pct(const struct fleet_metrics *fleet);

/* Whether any job of any guest stalled. */
bool fleet_metrics_stalled(const struct fleet_metrics *fleet);

void fleet_metrics_free(struct fleet_metrics *fleet);

/* The name of @metric for the job at @index: "ops_per_s", "job1.ops_per_s". */
char *metric_name_for_job(const char *metric, unsigned int index);

/* What a job of "chasectl stats" counts, as a new string: "loads". */
char *metric_op_unit(json_object *job);

#endif /* ANALYSIS_METRICS_H */
