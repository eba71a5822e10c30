// SPDX-License-Identifier: GPL-2.0-or-later
/* Which metrics are the main ones, and which way each is better. */

#include "compare/analysis/sources.h"
#include "lib/nearest.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/text.h"

static bool row_has(const struct row *row, const char *pattern)
{
	const struct measure *measure;
	GHashTableIter each;

	g_hash_table_iter_init(&each, row->by_name);
	while (g_hash_table_iter_next(&each, NULL, (void **)&measure))
		if (text_matches_any(measure->metric.name, ARGV(pattern)))
			return true;
	return false;
}

static void choose_in(struct row *row, const char *const *patterns)
{
	struct measure *measure;
	unsigned int i = 0;

	while (i < row->counters->len) {
		measure = row->counters->pdata[i];
		if (text_matches_any(measure->metric.name, patterns))
			g_ptr_array_add(row->measures,
					g_ptr_array_steal_index(row->counters,
								i));
		else
			i++;
	}
	for_each_item(measure, row->measures)
		measure->metric.main =
			text_matches_any(measure->metric.name, patterns);
}

static bool dataset_has(const struct dataset *dataset, const char *pattern)
{
	const struct row *row;

	for_each_item(row, dataset->rows)
		if (row_has(row, pattern))
			return true;
	return false;
}

/* To judge by the default ones, or by the rest, would answer another question. */
static void choose_saved(struct row *row)
{
	const struct cell_data *base = row->cells->pdata[0];
	char **patterns = base->saved ? base->saved->main : NULL, **each;
	const char *missing = NULL;
	struct measure *measure;
	bool any = false;

	for (each = patterns; each && *each; each++) {
		any |= row_has(row, *each);
		if (!dataset_has(row->dataset, *each))
			missing = *each;
	}
	if (any)
		choose_in(row, (const char *const *)patterns);
	if (missing || (patterns && !any))
		for_each_main(measure, row)
			measure->doubt = text_intern(
				"main names %s, which no repeat has",
				missing ?: *patterns);
}

static bool check_pattern(const struct dataset *dataset, const char *pattern,
			  GError **error)
{
	g_autofree char *ending = g_strconcat(".", pattern, NULL);
	g_autoptr(GPtrArray) names = argv_new();
	const struct measure *measure;
	const char *nearest, *name;
	const struct row *row;

	if (!dataset->good || dataset_has(dataset, pattern))
		return true;
	row = dataset->rows->pdata[0];
	for_each_item(measure, row->measures)
		argv_add(names, "%s", measure->metric.name);
	for_each_item(measure, row->counters)
		argv_add(names, "%s", measure->metric.name);
	nearest = nearest_name(pattern, STRV(names));
	for_each_item(name, names)
		if (!nearest && g_str_has_suffix(name, ending))
			nearest = name;
	return lab_usage(error, "there is no metric %s; %s%s", pattern,
			 nearest ? "the nearest is " :
				   "--csv --metric '*' lists them all",
			 nearest ?: "");
}

/* It has no direction, or one that older results saved as their default. */
static bool is_open(const struct metric *metric)
{
	return !metric->declared &&
	       (!metric->better ||
		metric->better != unit_direction(metric->unit ?: ""));
}

static bool any_is_open(const struct dataset *dataset)
{
	const struct measure *measure;
	const struct row *row;

	for_each_item(row, dataset->rows)
		for_each_main(measure, row)
			if (is_open(&measure->metric))
				return true;
	return false;
}

/*
 * --better overrules a unit only if there is nothing else that it could be meant for.
 * It must not be taken for heard where it can change nothing.
 */
static bool direct(struct dataset *dataset, GError **error)
{
	enum better better = dataset->asked.better;
	const struct metric *against = NULL;
	struct measure *measure;
	const struct row *row;
	bool taken = false, open = any_is_open(dataset);

	for_each_item(row, dataset->rows) {
		for_each_item(measure, row->measures) {
			struct metric *metric = &measure->metric;

			if (metric->declared && metric->main &&
			    metric->better != better)
				against = metric;
			if (metric->declared || (open && !is_open(metric)) ||
			    !(metric->main || metric->foreign))
				continue;
			metric->better = better;
			metric->declared = true;
			taken = true;
		}
	}
	return taken || !against ||
	       lab_usage(
		       error,
		       "%s is declared to be better %s; --better is for metrics with no such declaration",
		       against->name, better_names[against->better]);
}

bool dataset_choose(struct dataset *dataset, GError **error)
{
	const char *const *patterns = dataset->asked.metrics, *const * each;
	struct row *row;

	for (each = patterns; each && *each; each++)
		if (!check_pattern(dataset, *each, error))
			return false;
	for_each_item(row, dataset->rows) {
		if (patterns)
			choose_in(row, patterns);
		else
			choose_saved(row);
	}
	return !dataset->asked.better || direct(dataset, error);
}
