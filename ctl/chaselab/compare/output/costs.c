// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of what each group cost the host. */
#include "compare/output/tables.h"
#include "util/argv.h"
#include "util/text.h"

static const char *const metrics[] = { "host_cpu_pct", "host_cpu_per_op_ns",
				       "resident_bytes", "guest_fairness",
				       NULL };

/* The cost of an operation only mirrors the rate, unless one of these differs too. */
static bool differs(const struct cell_data *cell, const char *prefix)
{
	const char *const *name;

	for (name = ARGV("host_cpu_pct", "resident_bytes", "guest_fairness");
	     *name && cell->arm; name++) {
		struct judgement row = judgement_of(
			cell, row_measure(cell->row,
					  text_intern("%s%s", prefix, *name)));

		if (verdict_differs(row.verdict) &&
		    !(fabs(row.pct) < row.margin_pct))
			return true;
	}
	return false;
}

/* Like arms that cost the same need no table. */
static bool is_worth_telling(const struct dataset *dataset)
{
	const struct cell_data *cell;

	if (dataset->arms->len == 1 || dataset->groups->len > 1)
		return true;
	for_each_cell_data(cell, dataset)
		if (dataset->groups->len &&
		    differs(cell, job_prefix(dataset->groups->pdata[0], 0)))
			return true;
	return false;
}

void section_costs(GPtrArray *document, const struct dataset *dataset)
{
	const struct cell_data *cell;
	struct block *table;
	bool fairness = false;
	const char *group;

	if (!is_worth_telling(dataset))
		return;
	table = table_of_means(
		document, "Cost to the host",
		ARGV("host CPU", "per op", "resident", "fairness"),
		"Host CPU is a share of one CPU, QEMU's own threads included.");
	for_each_cell_data(cell, dataset) {
		for_each_item(group, dataset->groups) {
			const char *prefix = job_prefix(group, 0);

			if (isnan(cell_mean(cell, prefix, "host_cpu_pct")) &&
			    isnan(cell_mean(cell, prefix, "resident_bytes")))
				continue;
			table_group_row(table, cell, group, "");
			table_means(table, cell, prefix, metrics);
			fairness |= !isnan(
				cell_mean(cell, prefix, "guest_fairness"));
		}
	}
	if (fairness)
		table_note(
			table,
			"Fairness is Jain's index over the guests; 1 is even.");
	document_prune(document, table);
}
