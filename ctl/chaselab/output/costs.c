// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of what each group cost the host. */
#include "analysis/figures.h"
#include "output/tables.h"
#include "util/argv.h"

void section_costs(GPtrArray *document, const struct dataset *dataset)
{
	unsigned int i, arms = dataset->arms->len;
	struct block *table = NULL;
	const char *party;

	for (i = 0; i < dataset->rows->len * arms; i++) {
		const struct row *row = dataset->rows->pdata[i / arms];
		const struct group *group = row->groups->pdata[i % arms];

		for_each_item(party, dataset->parties) {
			g_autofree char *part = part_new(party, 0);

			if (!part_summary(group, part, "host_cpu_pct").n &&
			    !part_summary(group, part, "resident_bytes").n)
				continue;
			table = table ?:
					table_of_means(
						document, dataset,
						"Cost to the host",
						ARGV("host CPU", "per op",
						     "resident", "fairness"),
						"Host CPU is a share of one CPU, QEMU's own threads included. Fairness is Jain's index over the guests; 1 is even.");
			table_party_row(table, dataset, row, i % arms, party,
					"");
			table_means(table, group, part,
				    ARGV("host_cpu_pct", "host_cpu_per_op_ns",
					 "resident_bytes", "guest_fairness"));
		}
	}
}
