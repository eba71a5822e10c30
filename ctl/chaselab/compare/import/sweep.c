// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/import/sweep.h"
#include "util/error.h"

#define MAX_POINTS 4096

static const struct record point_fields = {
	sizeof(struct sweep_point),
	(const struct field[]){ { FIELD_AT(sweep_point, given, "value") },
				{ FIELD_OF(sweep_point, value) },
				{ FIELD_AT(sweep_point, json, "stats") },
				{} },
	false
};

static const struct record cache_fields = {
	sizeof(struct sweep_cache),
	(const struct field[]){ { FIELD_OF(sweep_cache, level) },
				{ FIELD_OF(sweep_cache, size_bytes) },
				{} },
	false
};

static const struct record sweep_fields = {
	sizeof(struct sweep),
	(const struct field[]){
		{ FIELD_AT(sweep, knob, "sweep.knob") },
		{ FIELD_AT(sweep, unit, "sweep.unit") },
		{ FIELD_AT(sweep, job, "sweep.job") },
		{ LIST_AT(sweep, points, "points", point_fields) },
		{ LIST_AT(sweep, caches, "caches", cache_fields) },
		{} },
	false
};

bool sweep_load(struct sweep *sweep, json_object *json, GError **error)
{
	struct sweep_point *point;
	size_t jobs = 0;

	record_load(&sweep_fields, json, sweep);
	if (array_length(sweep->points) > MAX_POINTS)
		return lab_fail(error, "the limit is %d points", MAX_POINTS);
	for_each_element(point, sweep->points)
		run_stats_load(&point->stats, point->json);
	if (array_length(sweep->points))
		jobs = array_length(
			g_array_index(sweep->points, struct sweep_point, 0)
				.stats.jobs);
	sweep->job = sweep->job == U64_MAX ? 0 : sweep->job;
	return (sweep->knob && jobs && jobs <= KCHASE_MAX_JOBS) ||
	       lab_fail(error, "not what 'chasectl sweep --json' prints");
}

void sweep_clear(struct sweep *sweep)
{
	struct sweep_point *point;

	for_each_element(point, sweep->points)
		run_stats_clear(&point->stats);
	record_clear(&sweep_fields, sweep);
}
