// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of the counters that differ between the arms. */
#include "analysis/leads.h"
#include "output/tables.h"

#define MAX_LEADS 8

static void add_leads(GPtrArray *document, const struct dataset *dataset,
		      const struct row *row, unsigned int arm)
{
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	g_autofree char *label = conditions_label(dataset);
	g_autoptr(GArray) leads = leads_find(row, arm);
	g_autofree char *rest = NULL;
	struct block *table;
	unsigned int i;

	if (!leads->len)
		return;
	table = document_add(
		document, BLOCK_TABLE,
		"Other counters that changed, %s against %s: leads, not findings%s",
		name, (char *)dataset->arms->pdata[0], label);
	table_row(table, "counter");
	table_cell(table, "from");
	table_cell(table, "to");
	table_cell(table, "q");
	for (i = 0; i < MIN(leads->len, MAX_LEADS); i++) {
		const struct lead *lead = &g_array_index(leads, struct lead, i);

		table_row(table, lead->name);
		table_cell(table,
			   figure_of_metric(lead->name, lead->base_mean).text);
		table_cell(table,
			   figure_of_metric(lead->name, lead->mean).text);
		table_cell(table, lead->q < 0.001 ? "<0.001" :
						    figure(lead->q, 1).text);
	}
	rest = g_strdup_printf("The JSON has %u more.", leads->len - i);
	table_note(table, "q is Benjamini and Hochberg's adjusted p.");
	if (i < leads->len)
		table_note(table, rest);
}

void section_leads(GPtrArray *document, const struct dataset *dataset)
{
	const struct row *row;
	unsigned int arm;

	for_each_item(row, dataset->rows)
		for (arm = 1; arm < row->groups->len; arm++)
			add_leads(document, dataset, row, arm);
}
