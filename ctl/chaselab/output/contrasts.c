// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of the 2012 mail: a row a case, the baseline beside one arm. */
#include <math.h>

#include "output/figure.h"
#include "output/sections.h"

#define MEAN_DIGITS   5
#define STDDEV_DIGITS 3
/* An arm's name heads its means if it is no wider than they may be. */
#define MAX_HEADING 8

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

void table_improvement(struct block *table, const struct summary *base,
		       const struct summary *arm, enum better better)
{
	struct contrast contrast = stats_contrast(base, arm, better);
	double pct = contrast.improvement_pct;
	/* One count against another is worth whole percents, as in the mail. */
	bool rough = is_single_count(base) && is_single_count(arm) &&
		     fabs(pct) >= 1;
	const char *mark = "  ";
	g_autofree char *cell = NULL;

	if (contrast.p >= STATS_ALPHA) {
		mark = " ~";
		table_note(table, "~ not significant (Welch's p >= 0.05)");
	} else if (isnan(contrast.p) && !isnan(pct)) {
		mark = " ?";
		table_note(
			table,
			base->untestable || arm->untestable ?
				"? untested: time is counted in instructions, so repeats that agree say nothing about hardware" :
				"? untested: one repeat, or no variance");
	}
	cell = g_strconcat(figure_change(pct, rough ? 0 : 2).text,
			   isnan(pct) ? "" : "%", mark, NULL);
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

static void add_interval(struct block *table, const struct contrast *contrast)
{
	double size = fmax(fabs(contrast->low_pct), fabs(contrast->high_pct));
	int decimals = size < 10 ? 2 : size < 100;
	g_autofree char *cell = NULL;

	if (isnan(contrast->low_pct)) {
		table_cell(table, isnan(contrast->p) ? "n/a" : "unbounded");
		return;
	}
	cell = g_strconcat(figure_change(contrast->low_pct, decimals).text,
			   "..",
			   figure_change(contrast->high_pct, decimals).text,
			   NULL);
	table_cell(table, cell);
}

static void add_row(struct block *table, const struct dataset *dataset,
		    const struct row *row, const struct metric *metric,
		    unsigned int arm)
{
	struct summary base =
		group_summary(row->groups->pdata[0], metric->name);
	struct summary other =
		group_summary(row->groups->pdata[arm], metric->name);
	struct contrast contrast;

	table_row(table, row->name);
	add_summary(table, dataset, &base);
	if (!arm)
		return;
	contrast = stats_contrast(&base, &other, metric->better);
	add_summary(table, dataset, &other);
	table_improvement(table, &base, &other, metric->better);
	if (has_intervals(dataset))
		add_interval(table, &contrast);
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
				 const char *title, unsigned int arm)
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
		table_cell(table, "95% CI");
	return table;
}

/* Cases share a table if their metric has one name, unit and direction. */
static void add_tables(GPtrArray *document, const struct dataset *dataset,
		       unsigned int arm)
{
	g_autoptr(GHashTable) tables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct row *row;
	const struct metric *metric;

	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			struct block *table;
			char *title;

			if (!metric->headline)
				continue;
			title = metric_label(metric);
			table = g_hash_table_lookup(tables, title);
			if (!table)
				table = start_table(document, dataset, title,
						    arm);
			g_hash_table_insert(tables, title, table);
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
