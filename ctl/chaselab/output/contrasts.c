// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of the 2012 mail: a row a case, the baseline beside one arm. */
#include <math.h>

#include "output/figure.h"
#include "output/sections.h"

#define MEAN_DIGITS   5
#define STDDEV_DIGITS 3
/* An arm's name heads its means if it is no wider than they may be. */
#define MAX_HEADING 8
#define TINY_RATIO  1e-9

char *metric_label(const struct metric *metric)
{
	bool unit = *metric->unit;

	return g_strconcat(metric->name, unit ? " (" : "", metric->unit,
			   unit ? ")" : "",
			   metric->better == BETTER_LOWER ?
				   ", lower is better" :
				   ", higher is better",
			   NULL);
}

static bool is_single_count(const struct summary *summary)
{
	return summary->n == 1 && summary->mean == round(summary->mean);
}

/* In a double, a change to 1e-31 of the baseline is exactly 100%. */
static struct human change(const struct comparison *comparison, double pct,
			   int decimals)
{
	double ratio = comparison->arm.mean / comparison->base.mean;

	if (ratio != 0 && fabs(ratio) < TINY_RATIO &&
	    fabs(fabs(pct) - 100) < 100 * TINY_RATIO)
		pct = copysign(100 - copysign(100 * TINY_RATIO, ratio), pct);
	return figure_change(pct, decimals);
}

/* Adds the note that explains the mark. */
static const char *mark_of(struct block *table,
			   const struct comparison *comparison)
{
	const struct contrast *contrast = &comparison->contrast;

	if (comparison->alpha < STATS_ALPHA &&
	    comparison->strict.p >= comparison->alpha) {
		table_note(
			table,
			"~ not significant, at the stricter level that early stopping needs");
		return " ~";
	}
	if (contrast->p >= STATS_ALPHA) {
		table_note(table,
			   comparison->paired ?
				   "~ not significant (paired p >= 0.05)" :
				   "~ not significant (Welch's p >= 0.05)");
		return " ~";
	}
	if (comparison->p_adjusted >= STATS_ALPHA) {
		table_note(
			table,
			"^ significant alone, but not among so many rows (Holm's p >= 0.05)");
		return " ^";
	}
	if (isnan(contrast->p) && !isnan(contrast->improvement_pct)) {
		table_note(
			table,
			comparison->base.untestable ||
					comparison->arm.untestable ?
				"? untested: time is counted in instructions, so repeats that agree say nothing about hardware" :
				"? untested: one repeat, or no variance");
		return " ?";
	}
	return "  ";
}

void table_improvement(struct block *table, struct comparison comparison)
{
	double pct = comparison.contrast.improvement_pct;
	/* One count against another is worth whole percents, as in the mail. */
	bool rough = is_single_count(&comparison.base) &&
		     is_single_count(&comparison.arm) && fabs(pct) >= 1;
	g_autofree char *cell = g_strconcat(
		change(&comparison, pct, rough ? 0 : 2).text,
		isnan(pct) ? "" : "%", mark_of(table, &comparison), NULL);

	table_cell(table, cell);
}

/* A run on an instruction clock leaves out columns that could only say n/a. */
static bool has_intervals(const struct dataset *dataset)
{
	return !dataset->good ||
	       dataset->under[CONDITION_INSTRUCTION_CLOCK] < dataset->good;
}

static bool has_spread(const struct dataset *dataset)
{
	return has_intervals(dataset) || dataset->most_good > 1;
}

static void add_summary(struct block *table, const struct dataset *dataset,
			const struct summary *summary)
{
	table_cell(table, figure(summary->mean, MEAN_DIGITS).text);
	if (has_spread(dataset))
		table_cell(table, figure(summary->stddev, STDDEV_DIGITS).text);
	table_cell(table, figure((double)summary->n, 1).text);
}

static void add_interval(struct block *table,
			 const struct comparison *comparison)
{
	const struct contrast *contrast = comparison->alpha < STATS_ALPHA ?
						  &comparison->strict :
						  &comparison->contrast;
	double size = fmax(fabs(contrast->low_pct), fabs(contrast->high_pct));
	int decimals = size < 10 ? 2 : size < 100;
	g_autofree char *cell = NULL;

	if (isnan(contrast->low_pct)) {
		table_cell(table, isnan(contrast->p) ? "n/a" : "unbounded");
		return;
	}
	cell = g_strconcat(
		change(comparison, contrast->low_pct, decimals).text, "..",
		change(comparison, contrast->high_pct, decimals).text, NULL);
	table_cell(table, cell);
}

static void add_row(struct block *table, const struct dataset *dataset,
		    const struct row *row, const struct metric *metric,
		    unsigned int arm)
{
	struct comparison comparison;

	table_row(table, row->name);
	if (!arm) {
		struct summary only =
			group_summary(row->groups->pdata[0], metric->name);

		add_summary(table, dataset, &only);
		return;
	}
	comparison = comparison_of(row, metric->name, arm);
	add_summary(table, dataset, &comparison.base);
	add_summary(table, dataset, &comparison.arm);
	table_improvement(table, comparison);
	if (has_intervals(dataset))
		add_interval(table, &comparison);
}

static void add_headings(struct block *table, const struct dataset *dataset,
			 const char *mean)
{
	table_cell(table, mean);
	if (has_spread(dataset))
		table_cell(table, "stddev");
	table_cell(table, "n");
}

/* Whether "baseline" or "arm" could be taken for another column's arm. */
static bool roles_mislead(const struct dataset *dataset, unsigned int arm)
{
	unsigned int i;

	for (i = 0; i < dataset->arms->len; i++) {
		const char *name = dataset->arms->pdata[i];

		if ((i && !g_ascii_strncasecmp(name, "base", strlen("base"))) ||
		    (i != arm &&
		     !g_ascii_strncasecmp(name, "arm", strlen("arm"))))
			return true;
	}
	return false;
}

static struct block *start_table(GPtrArray *document,
				 const struct dataset *dataset,
				 const char *title, unsigned int arm,
				 const char *level)
{
	const char *base = dataset->arms->pdata[0];
	const char *other = dataset->arms->pdata[arm];
	bool named = MAX(strlen(base), strlen(other)) <= MAX_HEADING ||
		     roles_mislead(dataset, arm);
	g_autofree char *label = conditions_label(dataset);
	struct block *table;

	if (!arm) {
		table = document_add(document, BLOCK_TABLE, "%s%s", title,
				     label);
		table_row(table, "case");
		add_headings(table, dataset, "mean");
		return table;
	}
	table = document_add(document, BLOCK_TABLE, "%s against %s: %s%s",
			     other, base, title, label);
	table_row(table, "case");
	add_headings(table, dataset, named ? base : "baseline");
	add_headings(table, dataset, named ? other : "arm");
	table_cell(table, "%improve");
	if (has_intervals(dataset))
		table_cell(table, level);
	return table;
}

static char *title_of(const struct row *row, const struct metric *metric,
		      unsigned int arm)
{
	g_autofree char *label = metric_label(metric);
	bool paired = arm && comparison_of(row, metric->name, arm).paired;

	return g_strconcat(label, paired ? ", paired by round" : "", NULL);
}

/* Cases share a table if they have one metric, unit, direction, test and level. */
static void add_tables(GPtrArray *document, const struct dataset *dataset,
		       unsigned int arm)
{
	g_autoptr(GHashTable) tables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct row *row;
	const struct metric *metric;

	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			const struct group *group = row->groups->pdata[arm];
			g_autofree char *title = NULL, *level = NULL;
			struct block *table;
			char *key;

			if (!metric->headline)
				continue;
			title = title_of(row, metric, arm);
			level = g_strdup_printf(
				"%.3g%% CI",
				100 * (1 - looks_alpha(&group->looks)));
			key = g_strconcat(title, level, NULL);
			table = g_hash_table_lookup(tables, key) ?:
					start_table(document, dataset, title,
						    arm, level);
			g_hash_table_insert(tables, key, table);
			add_row(table, dataset, row, metric, arm);
		}
	}
}

void section_contrasts(GPtrArray *document, const struct dataset *dataset)
{
	unsigned int arm;

	if (dataset->arms->len == 1)
		add_tables(document, dataset, 0);
	for (arm = 1; arm < dataset->arms->len; arm++)
		add_tables(document, dataset, arm);
}
