/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a report. Each appends HTML, or nothing if it has no content. */
#ifndef OUTPUT_REPORT_PARTS_H
#define OUTPUT_REPORT_PARTS_H

#include "analysis/dataset.h"
#include "analysis/timeline.h"

/*
 * How much of the page each kind of picture may take. A part that would need
 * more says what it left out. Of 5 MiB, that leaves 1 for the tables.
 */
#define REPORT_METRIC_BYTES   (700 * 1024)
#define REPORT_TIMELINE_BYTES (3000 * 1024)
#define REPORT_TAIL_BYTES     (400 * 1024)

/* Each metric by arm, with its interval and the single repeats. */
void part_metrics(GString *out, const struct dataset *dataset);

void part_timelines(GString *out, const struct dataset *dataset);

/* One repeat's lanes and heat map, on one time axis. */
void part_lanes(GString *out, const struct timeline *timeline);

void part_tails(GString *out, const struct dataset *dataset);

/* Every fact, a column an arm. */
void part_environment(GString *out, const struct dataset *dataset);

/* What "chasectl sweep --json" printed. */
bool part_sweep(GString *out, json_object *sweep, GError **error);

#endif /* OUTPUT_REPORT_PARTS_H */
