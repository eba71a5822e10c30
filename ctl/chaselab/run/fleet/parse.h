/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading what a guest reports of its work. None of it is trusted. */
#ifndef FLEET_PARSE_H
#define FLEET_PARSE_H

#include "results/format.h"
#include "run/trace/gap.h"
#include "util/json.h"

/*
 * The most values in a guest's statistics: room for the largest pingpong, and the
 * most threads. Each costs far more than its text.
 */
#define STATS_MAX_VALUES     400000
#define STATS_MAX_CONTAINERS 50000

/* One guest's samples so far; it starts as zero. */
struct sample_stream {
	u64 intervals; /* how many the window has, which the caller sets */
	u64 interval; /* the last sample's */
	u64 in_interval; /* the samples that it has had */
	u64 ops; /* their sum, over all intervals */
};

/*
 * Reads a line of "chasectl samples --json" into all of @sample but its guest.
 * Returns NULL, or what is wrong with it.
 */
const char *parse_sample(struct sample_stream *stream, const char *line,
			 size_t size, struct guest_sample *sample);

/* Reads a line of "chasectl gaps --follow --json" into all of @gap but its guest and threshold. */
bool parse_gap(const char *line, size_t size, unsigned int vcpus,
	       struct gap *gap);

/* Reads "chasectl stats --json", or a survey. Only a @load may have stopped within its window. */
json_object *parse_stats(const char *text, size_t size, bool load,
			 GError **error);

/* The operations of all jobs in @stats. */
u64 parse_stats_ops(json_object *stats);

#endif /* FLEET_PARSE_H */
