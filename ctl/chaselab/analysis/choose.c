// SPDX-License-Identifier: GPL-2.0-or-later
/* --metric: any metric or counter can be a headline. */
#include "analysis/comparison.h"
#include "analysis/sources.h"
#include "lib/nearest.h"
#include "util/argv.h"
#include "util/error.h"

static bool choose_in(struct row *row, const char *pattern)
{
	struct metric *metric;
	bool found = false;
	unsigned int i = 0;

	while (i < row->counters->len) {
		metric = row->counters->pdata[i];
		if (g_pattern_match_simple(pattern, metric->name))
			g_ptr_array_add(row->metrics,
					g_ptr_array_steal_index(row->counters,
								i));
		else
			i++;
	}
	for_each_item(metric, row->metrics) {
		bool matches = g_pattern_match_simple(pattern, metric->name);

		metric->headline |= matches;
		found |= matches;
	}
	return found;
}

static bool refuse(const struct dataset *dataset, const char *pattern,
		   GError **error)
{
	g_autofree char *ending = g_strconcat(".", pattern, NULL);
	g_autoptr(GPtrArray) names = argv_new();
	const struct row *row = dataset->rows->pdata[0];
	const struct metric *metric;
	const char *nearest, *name;

	for_each_item(metric, row->metrics)
		argv_add(names, "%s", metric->name);
	for_each_item(metric, row->counters)
		argv_add(names, "%s", metric->name);
	nearest = nearest_name(pattern, STRV(names));
	for_each_item(name, names)
		if (!nearest && g_str_has_suffix(name, ending))
			nearest = name;
	if (nearest)
		return lab_usage(error,
				 "there is no metric %s; the nearest is %s",
				 pattern, nearest);
	return lab_usage(
		error,
		"there is no metric %s; --csv --metric '*' lists them all",
		pattern);
}

bool dataset_choose(struct dataset *dataset, const char *const *patterns,
		    GError **error)
{
	struct metric *metric;
	struct row *row;

	dataset->chosen = true;
	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			metric->headline = false;
			g_clear_pointer(&metric->comparisons, g_free);
		}
	}
	for (; *patterns; patterns++) {
		bool found = false;

		for_each_item(row, dataset->rows)
			found |= choose_in(row, *patterns);
		if (!found && dataset->good)
			return refuse(dataset, *patterns, error);
	}
	comparisons_adjust(dataset);
	for_each_item(row, dataset->rows)
		for_each_item(metric, row->metrics)
			if (metric->headline)
				outliers_check(dataset, row, metric->name);
	dataset_check_incomplete(dataset);
	return true;
}
