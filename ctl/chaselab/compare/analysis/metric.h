/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a metric is. Every metric has one of these, wherever it comes from. */
#ifndef ANALYSIS_METRIC_H
#define ANALYSIS_METRIC_H

#include "results/format.h"
#include "results/stats.h"
#include "util/unit.h"

/* How the figures of a group's guests become one. */
enum combine {
	COMBINE_NONE, /* there is one figure, or it is worked out otherwise */
	COMBINE_SUM,
	COMBINE_MEAN,
	COMBINE_MAX,
	COMBINE_TIME_PER, /* all threads' time, over the sum */
	COMBINE_PCT_OF_THREADS, /* the sum, as a share of all threads' time */
	COMBINE_PCT_OF_CPUS,
	COMBINE_PCT_OF_LOCKS,
};

/* NULL for those that need no word. */
const char *combine_name(enum combine combine);

/* What becomes of the time for which a guest's clock stood still. */
enum stood {
	STOOD_UNRELATED,
	STOOD_SLOWS, /* it is added to the time that a rate is over */
	STOOD_IS_LOST, /* it is lost time too */
	STOOD_UNSEEN, /* the figure leaves it out, and cannot be corrected */
	STOOD_DECIDES, /* the same, and however short it is, it may be the figure */
};

/**
 * struct metric - the descriptor; its texts are interned
 * @name: with its group's and its job's before it
 * @unit: as it was declared or printed; NULL if that was not recorded
 * @better: its direction
 * @declared: nothing overrides that direction
 * @combine: over guests
 * @stood: see there
 * @step: what a counter counts in, and is uncertain by; or 0
 * @main: it is what was measured, as against what explains that
 * @surveyed: it is a line of a survey
 * @foreign: another program gave it
 * @counter: it is one of the kernel's many, and is shown only as a lead or on request
 */
struct metric {
	const char *name;
	const char *unit;
	enum better better;
	bool declared;
	enum combine combine;
	enum stood stood;
	double step;
	bool main;
	bool surveyed;
	bool foreign;
	bool counter;
};

/* Stands for a job's own operations in a declared unit. */
#define UNIT_OPS_PER_S "ops/s"

/* One of chaselab's own, by its bare @name; or NULL. */
const struct metric *metric_declared(const char *name);

/* One of the kernel's counters. */
struct metric metric_of_counter(const char *name);

/* Whether a bare @pattern could name one of either kind. */
bool metric_may_exist(const char *pattern);

/* The name of a declared one that is like @name, or NULL. */
const char *metric_nearest(const char *name);

#endif /* ANALYSIS_METRIC_H */
