// SPDX-License-Identifier: GPL-2.0-or-later
/* Which way the values of a CSV file are better. */
#include <math.h>

#include "import/csv.h"
#include "util/unit.h"

/* One of @words, unless it is what something is counted per. */
#define WORD(words) "(?<![a-z]|/|per[ _-])(" words ")(?![a-z])"
#define SECONDS_UNIT \
	"^(s|secs?|seconds?|[num\u00b5\u03bc](s|secs?)|(nano|micro|milli)seconds?)(/.*)?$"
#define COST_NAME                        \
	"latenc|elapsed|duration|" WORD( \
		"(run|wall|cpu)?time|lat|delay|[num]s(ecs?)?|(nano|micro|milli)?seconds|minutes|hours|stalls|steal|lost|misses|errors|overhead")
#define GAIN_NAME \
	WORD("throughput|bandwidth|bw|i?ops|[qrt]ps|score|speed(up)?|saved|([kmgt]i?)?b/s(ec)?")
#define COST_OR_RATE_NAME \
	WORD("s|secs?|faults|refaults|exits|cycles|rss|pressure")

/* One row may speak for all of its case and metric. */
static bool note_direction(struct loader *loader, GHashTable *speakers,
			   struct sheet_row *row)
{
	const char *better = row->cells[COLUMN_BETTER];
	g_autofree char *key = csv_metric_key(row);
	const struct sheet_row *first = g_hash_table_lookup(speakers, key);

	if (!*better)
		return true;
	if (g_ascii_strcasecmp(better, "lower") &&
	    g_ascii_strcasecmp(better, "higher"))
		return refuse(loader, row,
			      "better is '%s', and must be higher or lower",
			      better);
	if (!first)
		g_hash_table_insert(speakers, g_steal_pointer(&key), row);
	else if (g_ascii_strcasecmp(first->cells[COLUMN_BETTER], better))
		return refuse(loader, row,
			      "better is '%s' here and '%s' on line %u", better,
			      first->cells[COLUMN_BETTER], first->line);
	return true;
}

struct hints {
	GRegex *seconds;
	GRegex *cost;
	GRegex *gain;
	GRegex *unclear;
};

/* Seconds are better lower. Whatever else looks like a cost gets a warning. */
static const char *assume_direction(struct loader *loader,
				    const struct hints *hints,
				    const struct sheet_row *row)
{
	const char *name = row->cells[COLUMN_METRIC],
		   *unit = row->cells[COLUMN_UNIT];
	bool cost =
		g_regex_match(hints->cost, name, 0, NULL) ||
		g_regex_match(hints->cost, unit, G_REGEX_MATCH_ANCHORED, NULL);
	bool lower = unit_is_time(unit) ||
		     (cost && !g_regex_match(hints->gain, name, 0, NULL) &&
		      !g_regex_match(hints->gain, unit, 0, NULL));

	if (g_regex_match(hints->seconds, *unit ? unit : name, 0, NULL))
		return "lower";
	/* With no other hint, the case may be named for what it measures. */
	if (!*unit && !strcmp(name, "value")) {
		name = row->cells[COLUMN_CASE];
		cost = g_regex_match(hints->cost, name, 0, NULL);
	}
	if (lower || cost || g_regex_match(hints->unclear, unit, 0, NULL) ||
	    (loader->sheet.bare && !*unit &&
	     !g_regex_match(hints->gain, name, 0, NULL)) ||
	    g_regex_match(hints->unclear, row->cells[COLUMN_METRIC], 0, NULL))
		dataset_warn(
			loader->dataset, "assumed_direction",
			"nothing says which way '%s' is better, so %s is assumed; %s",
			loader->sheet.bare ? row->cells[COLUMN_METRIC] : name,
			lower ? "lower" : "higher",
			loader->sheet.bare ?
				"put '(lower is better)', or a unit such as '(ms)', in a heading" :
				"add a column 'better'");
	return lower ? "lower" : "higher";
}

bool csv_settle_directions(struct loader *loader)
{
	g_autoptr(GRegex) seconds =
		g_regex_new(SECONDS_UNIT, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) cost =
		g_regex_new(COST_NAME, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) gain =
		g_regex_new(GAIN_NAME, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) unclear =
		g_regex_new(COST_OR_RATE_NAME, G_REGEX_CASELESS, 0, NULL);
	const struct hints hints = { seconds, cost, gain, unclear };
	g_autoptr(GHashTable) speakers = csv_table_new(NULL);
	struct sheet_row *row;
	int pass;

	for_each_element(row, loader->sheet.rows)
		if (!note_direction(loader, speakers, row))
			return false;
	/* Failing that a row with a unit speaks, and failing that any. */
	for (pass = 0; pass < 2; pass++) {
		for_each_element(row, loader->sheet.rows) {
			g_autofree char *key = csv_metric_key(row);
			const struct sheet_row *first =
				g_hash_table_lookup(speakers, key);

			if (first) {
				row->cells[COLUMN_BETTER] =
					first->cells[COLUMN_BETTER];
			} else if (pass || (*row->cells[COLUMN_UNIT] &&
					    !isnan(row->value))) {
				row->cells[COLUMN_BETTER] =
					assume_direction(loader, &hints, row);
				g_hash_table_insert(speakers,
						    g_steal_pointer(&key), row);
			}
		}
	}
	return true;
}
