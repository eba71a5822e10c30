// SPDX-License-Identifier: GPL-2.0-or-later
/* Tables with a row for each case and arm, which explain the headline. */
#include <kchase/figure.h>

#include "analysis/figures.h"
#include "output/tables.h"
#include "util/argv.h"

/* A case is in the table if @applies is true of one of its groups. */
struct digest_table {
	const struct kchase_digest *digest;
	bool (*applies)(const struct dataset *dataset,
			const struct digest_table *kind,
			const struct group *group, const char *part);
};

/* The heading of a column that compares with the baseline. */
static const char change[] = "change";

static bool samples_matter(const struct dataset *dataset,
			   const struct digest_table *kind G_GNUC_UNUSED,
			   const struct group *group, const char *part)
{
	struct summary stalls = part_summary(group, part, "stalls");

	return stalls.n && (stalls.mean > 0 || dataset->directories->len > 1 ||
			    group_runs(group, KCHASE_CHASE));
}

static bool is_declared(const struct dataset *dataset G_GNUC_UNUSED,
			const struct digest_table *kind,
			const struct group *group, const char *part)
{
	const struct part *own = g_hash_table_lookup(group->parts, part);
	unsigned int i;

	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		if (own && own->workloads >> i & 1 &&
		    kchase_results_schemas[i].digest == kind->digest)
			return part_summary(group, part,
					    kind->digest->columns->metric)
				.n;
	return false;
}

static bool memory_matters(const struct dataset *dataset G_GNUC_UNUSED,
			   const struct digest_table *kind G_GNUC_UNUSED,
			   const struct group *group, const char *part)
{
	struct summary swap_ins = group_summary(group, "swap_ins");

	return !g_regex_match_simple("(^|\\.)job\\d+\\.$", part, 0, 0) &&
	       (swap_ins.mean > 0 ||
		(swap_ins.n && group_runs(group, KCHASE_CHASE)));
}

static const struct kchase_digest samples = { "Total samples, and the rate",
					      { { "samples", "total_samples" },
						{ change, "total_samples" },
						{ "stalls", "stalls" },
						{ "ops/s", "ops_per_s" },
						{ change, "ops_per_s" },
						{ "per op", "ns_per_op" } },
					      NULL };

static const struct kchase_digest memory = {
	"Host memory",
	{ { "swap-ins/s", "swap_ins_per_s" },
	  { "refaults/s", "refaults_per_s" },
	  { "PSI", "memory_pressure_pct" },
	  { "host PSI", "host_memory_pressure_pct" },
	  { "steal", "steal_pct" },
	  { "longest gap", "max_gap_ns" } },
	"Swap-ins and refaults are pages; PSI is the share of the time in which some task of the guests waited for memory, and host PSI is the same for any task of the host, which includes swap I/O."
};

/* The host's metrics are no group's. */
static char *name_of(const struct row *row, const struct digest_table *kind,
		     const struct kchase_column *column, const char *part)
{
	g_autofree char *own = g_strconcat(part, column->metric, NULL);

	return kind->digest == &memory && !row_metric(row, own) ?
		       g_strdup(column->metric) :
		       g_steal_pointer(&own);
}

static void add_cell(struct block *table, const struct dataset *dataset,
		     const struct row *row, unsigned int arm,
		     const struct kchase_column *column, const char *name)
{
	if (column->heading != change)
		table_mean(table, row->groups->pdata[arm], name);
	else if (arm)
		table_change(table, dataset, row, name, arm);
	else
		table_cell(table, "");
}

static bool is_shown(const struct dataset *dataset,
		     const struct kchase_column *column)
{
	return column->heading != change || dataset->arms->len > 1;
}

static struct block *start_table(GPtrArray *document,
				 const struct dataset *dataset,
				 const struct digest_table *kind,
				 const char *part)
{
	g_autofree char *which = part_title(part);
	g_autofree char *title = g_strconcat(kind->digest->title,
					     *which ? ", " : "", which, NULL);
	g_autoptr(GPtrArray) headings = argv_new();
	const struct kchase_column *column;

	for (column = kind->digest->columns; column->heading; column++)
		if (is_shown(dataset, column))
			argv_add(headings, "%s", column->heading);
	return table_of_means(document, dataset, title, STRV(headings),
			      kind->digest->note);
}

static void flag_no_stalls(struct block *table, const struct dataset *dataset,
			   const struct row *row, const char *part)
{
	g_autofree char *note = NULL;
	const struct group *group;

	for_each_item(group, row->groups)
		if (group->good && !group_never_stalled(group, part))
			return;
	note = g_strdup_printf(
		"Nothing stalled%s%s: samples only count intervals, so compare the rate.",
		dataset->rows->len > 1 ? " in " : "",
		dataset->rows->len > 1 ? row->name : "");
	table_note(table, note);
}

static void add_rows(struct block *table, const struct dataset *dataset,
		     const struct row *row, const struct digest_table *kind,
		     const char *part)
{
	const struct kchase_column *column;
	unsigned int arm;

	for (arm = 0; arm < row->groups->len; arm++) {
		g_autofree char *name = dataset_group_name(dataset, row, arm);

		table_row(table, name);
		for (column = kind->digest->columns; column->heading;
		     column++) {
			g_autofree char *metric =
				name_of(row, kind, column, part);

			if (is_shown(dataset, column))
				add_cell(table, dataset, row, arm, column,
					 metric);
		}
	}
	if (kind->digest == &samples)
		flag_no_stalls(table, dataset, row, part);
}

/* A command has the host's table too. */
static bool is_measured(const struct group *group, const char *part)
{
	const struct part *own = g_hash_table_lookup(group->parts, part);

	return own ? !own->load : !*part;
}

static void add_table(GPtrArray *document, const struct dataset *dataset,
		      const struct digest_table *kind, const char *part)
{
	struct block *table = NULL;
	const struct row *row;
	unsigned int arm;

	for_each_item(row, dataset->rows) {
		for (arm = 0; arm < row->groups->len; arm++)
			if (is_measured(row->groups->pdata[arm], part) &&
			    kind->applies(dataset, kind,
					  row->groups->pdata[arm], part))
				break;
		if (arm == row->groups->len)
			continue;
		if (!table)
			table = start_table(document, dataset, kind, part);
		add_rows(table, dataset, row, kind, part);
	}
}

static void add_tables(GPtrArray *document, const struct dataset *dataset,
		       struct digest_table kind)
{
	const char *part;

	for_each_item(part, dataset->parts)
		add_table(document, dataset, &kind, part);
	if (!dataset->parts->len)
		add_table(document, dataset, &kind, "");
}

void section_digests(GPtrArray *document, const struct dataset *dataset)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	unsigned int i;

	/* A CSV file's metrics may have these names, and mean something else. */
	if (!dataset->directories->len)
		return;
	add_tables(document, dataset,
		   (struct digest_table){ &samples, samples_matter });
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++) {
		const struct kchase_digest *own =
			kchase_results_schemas[i].digest;

		if (own && g_hash_table_add(seen, (void *)own))
			add_tables(document, dataset,
				   (struct digest_table){ own, is_declared });
	}
	add_tables(document, dataset,
		   (struct digest_table){ &memory, memory_matters });
}
