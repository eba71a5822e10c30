// SPDX-License-Identifier: GPL-2.0-or-later
/* The verdicts of arms that repeat until decided. */
#include "output/figure.h"
#include "output/sections.h"

static void add_verdict(struct block *table, const struct dataset *dataset,
			const struct row *row, const struct metric *metric,
			unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	enum verdict verdict = comparison_of(row, metric->name, arm).verdict;
	g_autofree char *cell = dataset_group_name(dataset, row, arm);
	g_autofree char *name =
		g_strconcat(cell, row_count_headlines(row) > 1 ? ": " : NULL,
			    metric->name, NULL);
	g_autofree char *same =
		g_strdup_printf("same within %g%%", group->looks.margin_pct);

	table_row(table, name);
	table_cell(table, figure(group->repeats->len, 1).text);
	table_cell(table,
		   verdict == VERDICT_SAME ? same : verdict_names[verdict]);
	if (!verdict)
		table_note(
			table,
			"For more rounds, raise repeats and run again with --resume.");
	else if (verdict != VERDICT_SAME &&
		 group->repeats->len < group->planned)
		table_note(
			table,
			"An early stop tends to overstate the size of a difference.");
}

void section_verdicts(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	unsigned int i, arms = dataset->arms->len;
	const struct metric *metric;
	struct block *table = NULL;

	for (i = 0; i < dataset->rows->len * arms; i++) {
		const struct row *row = dataset->rows->pdata[i / arms];
		const struct group *group = row->groups->pdata[i % arms];

		if (!(i % arms) || !group->looks.least)
			continue;
		if (!table) {
			table = document_add(document, BLOCK_TABLE,
					     "Verdicts against %s%s",
					     (char *)dataset->arms->pdata[0],
					     label);
			table_row(table, "");
			table_cell(table, "rounds");
			table_cell(table, "verdict");
		}
		for_each_item(metric, row->metrics)
			if (metric->headline)
				add_verdict(table, dataset, row, metric,
					    i % arms);
	}
}
