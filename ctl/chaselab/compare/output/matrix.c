// SPDX-License-Identifier: GPL-2.0-or-later
/* All main rows in one table. */
#include "compare/output/tables.h"
#include "util/text.h"

static bool is_uniform(const struct dataset *dataset)
{
	const struct measure *measure;
	const char *first = NULL;
	const struct row *row;

	for_each_item(row, dataset->rows) {
		for_each_main(measure, row) {
			first = first ?: measure_label(measure);
			if (measure_label(measure) != first)
				return false;
		}
	}
	return true;
}

static void add_row(struct block *table, const struct row *row,
		    const struct measure *measure, bool uniform)
{
	bool alone = row_count_mains(row) == 1, named = alone && !uniform;
	const char *metric = measure->metric.name;
	const struct cell_data *cell;

	table_row(table, alone ? row->name :
			 row->dataset->rows->len == 1 ?
				 metric :
				 text_intern("%s: %s", row->name, metric));
	table_note(table, "%s%s%s%s", named ? row->name : "", named ? ": " : "",
		   measure_label(measure),
		   measure->metric.better ?
			   "" :
			   ", in %change: nothing says which way is better");
	for_each_item(cell, row->cells) {
		if (cell->arm)
			table_change(table, cell, measure);
		else
			table_mean(table, cell, measure,
				   figure_has_unit(measure) ? 4 : 5);
	}
}

static bool any_is_directed(const struct dataset *dataset)
{
	const struct measure *measure;
	const struct row *row;

	for_each_item(row, dataset->rows)
		for_each_main(measure, row)
			if (measure->metric.better)
				return true;
	return false;
}

void section_matrix(GPtrArray *document, const struct dataset *dataset)
{
	bool uniform = is_uniform(dataset), directed = any_is_directed(dataset);
	struct block *table = document_add(
		document, BLOCK_TABLE, "%s against the mean of %s%s",
		directed ? "%improve" : "%change",
		(char *)dataset->arms->pdata[0],
		directed ? "; positive is better" : "");
	const struct measure *measure;
	const struct row *row;
	const char *arm;

	table_row(table, "case");
	for_each_item(arm, dataset->arms)
		table_text(table, arm);
	for_each_item(row, dataset->rows)
		for_each_main(measure, row)
			add_row(table, row, measure, uniform);
}
