// SPDX-License-Identifier: GPL-2.0-or-later
/* All headline comparisons in one table. */
#include "output/tables.h"

static bool is_uniform(const struct dataset *dataset)
{
	g_autofree char *first = NULL;
	const struct metric *metric;
	const struct row *row;

	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			g_autofree char *label = metric_label(metric);

			if (metric->headline && first &&
			    strcmp(first, label) != 0)
				return false;
			if (metric->headline && !first)
				first = g_steal_pointer(&label);
		}
	}
	return true;
}

static void add_row(struct block *table, const struct dataset *dataset,
		    const struct row *row, const struct metric *metric,
		    bool uniform)
{
	g_autofree char *name =
		row_count_headlines(row) == 1 ?
			g_strdup(row->name) :
		dataset->rows->len == 1 ?
			g_strdup(metric->name) :
			g_strconcat(row->name, ": ", metric->name, NULL);
	g_autofree char *label = metric_label(metric);
	g_autofree char *note =
		uniform || row_count_headlines(row) > 1 ?
			g_strdup(label) :
			g_strconcat(row->name, ": ", label, NULL);
	const struct group *base = row->groups->pdata[0];
	unsigned int arm;

	table_row(table, name);
	table_note(table, note);
	if (!table_incomplete(table, base, metric->name))
		table_cell(
			table,
			figure(group_summary(base, metric->name).mean, 5).text);
	for (arm = 1; arm < row->groups->len; arm++)
		table_change(table, dataset, row, metric->name, arm);
}

void section_matrix(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	struct block *table = document_add(
		document, BLOCK_TABLE,
		"%%improve against the mean of %s; positive is better%s",
		(char *)dataset->arms->pdata[0], label);
	bool uniform = is_uniform(dataset);
	const struct metric *metric;
	const struct row *row;
	const char *arm;

	table_row(table, "case");
	for_each_item(arm, dataset->arms)
		table_cell(table, arm);
	for_each_item(row, dataset->rows)
		for_each_item(metric, row->metrics)
			if (metric->headline)
				add_row(table, dataset, row, metric, uniform);
}
