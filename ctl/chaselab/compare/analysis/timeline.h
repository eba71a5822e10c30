/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One repeat over time, with guests and host on the host's clock, thinned to a
 * number of columns. Rates are averaged over a column; stalls and gaps are not,
 * so that thinning cannot hide one.
 */
#ifndef ANALYSIS_TIMELINE_H
#define ANALYSIS_TIMELINE_H

#include "compare/analysis/saved_events.h"
#include "results/cell.h"
#include "results/trace.h"

#define TIMELINE_MAX_STALLS 8

enum lane {
	LANE_RATE, /* of the first job, a second */
	LANE_STALLED, /* guests that stalled in the column */
	LANE_GAP, /* the longest, in ns */
	LANE_STEAL, /* percent */
	LANE_HOST, /* from here on host_counters[], a second, if they have a lane */
	LANE_CAUSE =
		LANE_HOST + HOST_COUNTERS, /* each cause's lost ns, a second */
	LANES = LANE_CAUSE + CAUSES,
};

/* Successive intervals in which one of a guest's jobs made no progress. */
struct stall {
	unsigned int guest;
	double start_ns;
	double length_ns;
};

/**
 * struct timeline - times count from the opening of the window
 * @first_guest: of the group that it shows: the first whose job is measured
 * @guests: the size of that group
 * @columns: how many there are
 * @column_ns: their width, a whole number of intervals
 * @interval_ns: the length of a sample
 * @clock_error_ns: the largest of the guests'; NAN if one was not aligned
 * @slice_ns: how finely the causes are known; 0 without a trace
 * @op_unit: what the first job counts
 * @lanes: a value for each column; NAN where nothing was measured
 * @rates: guest by guest, each column's rate, or NAN
 * @stalled: likewise, whether it holds a stall
 * @stall_count: how many stalls there were
 * @longest: the longest of them, first to last by length
 * @event_count: how many events there were
 * @events: them; their texts belong to the repeat
 */
struct timeline {
	unsigned int first_guest;
	unsigned int guests;
	unsigned int columns;
	double column_ns;
	double interval_ns;
	double clock_error_ns;
	double slice_ns;
	const char *op_unit;
	double *lanes[LANES];
	double *rates;
	bool *stalled;
	u64 stall_count;
	struct stall longest[TIMELINE_MAX_STALLS];
	unsigned int event_count;
	struct saved_event events[SETTINGS_MAX_EVENTS];
};

/*
 * Reads @repeat's samples in one pass, in memory that depends only on its
 * guests and @max_columns.
 */
struct timeline *timeline_read(const struct repeat *repeat,
			       const struct saved_cell *cell,
			       unsigned int max_columns, GError **error);

void timeline_free(struct timeline *timeline);

typedef struct timeline timeline_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timeline_t, timeline_free)

#endif /* ANALYSIS_TIMELINE_H */
