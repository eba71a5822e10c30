// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of the counters that differ between the arms. */
#include "compare/analysis/leads.h"
#include "compare/output/tables.h"
#include "util/text.h"

#define MAX_LEADS 8

static void add_leads(GPtrArray *document, const struct cell_data *cell)
{
	g_autoptr(GArray) leads = leads_find(cell);
	struct block *table;
	unsigned int i;

	if (!leads->len)
		return;
	table = document_add(
		document, BLOCK_TABLE,
		"Other counters that changed, %s against %s: leads, not findings",
		cell_name(cell), cell_arm_name(cell_base(cell)));
	table_row(table, "counter");
	table_text(table, "from");
	table_text(table, "to");
	table_text(table, "q");
	for (i = 0; i < MIN(leads->len, MAX_LEADS); i++) {
		const struct lead *lead = &g_array_index(leads, struct lead, i);
		int digits = figure_has_unit(lead->counter) ? 3 : 4;

		table_row(table, lead->counter->metric.name);
		table_value(table, lead->counter, lead->base_mean, digits);
		table_value(table, lead->counter, lead->mean, digits);
		table_figure(table, lead->q,
			     lead->q < 0.001 ? "<0.001" :
					       figure(lead->q, 1).text);
	}
	table_note(table, "q is Benjamini and Hochberg's adjusted p.%s",
		   i < leads->len ? text_intern(" The JSON has %u more.",
						leads->len - i) :
				    "");
}

void section_leads(GPtrArray *document, const struct dataset *dataset)
{
	const struct cell_data *cell;

	for_each_cell_data(cell, dataset)
		if (cell->arm)
			add_leads(document, cell);
}
