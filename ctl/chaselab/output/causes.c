// SPDX-License-Identifier: GPL-2.0-or-later
/* Tables with a row for each case and arm, which explain the headline. */
#include <kchase/figure.h>

#include "analysis/figures.h"
#include "output/figure.h"
#include "output/sections.h"

/* A case is in the table if @applies is true of one of its groups. */
struct cause_table {
	const struct kchase_digest *digest;
	bool (*applies)(const struct dataset *dataset,
			const struct cause_table *kind,
			const struct group *group, unsigned int job);
};

/* The heading of a column that compares with the baseline. */
static const char change[] = "change";

static struct summary summarize(const struct group *group, const char *metric,
				unsigned int job)
{
	g_autofree char *name = metric_name_for_job(metric, job);

	return group_summary(group, name);
}

static bool samples_matter(const struct dataset *dataset,
			   const struct cause_table *kind G_GNUC_UNUSED,
			   const struct group *group, unsigned int job)
{
	struct summary stalls = summarize(group, "stalls", job);

	return stalls.n && (stalls.mean > 0 || dataset->folders->len > 1 ||
			    group_runs(group, KCHASE_CHASE));
}

static bool is_declared(const struct dataset *dataset G_GNUC_UNUSED,
			const struct cause_table *kind,
			const struct group *group, unsigned int job)
{
	unsigned int i;

	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		if (group->workloads[job] >> i & 1 &&
		    kchase_results_schemas[i].digest == kind->digest)
			return summarize(group, kind->digest->columns->metric,
					 job)
				.n;
	return false;
}

static bool memory_matters(const struct dataset *dataset G_GNUC_UNUSED,
			   const struct cause_table *kind G_GNUC_UNUSED,
			   const struct group *group, unsigned int job)
{
	struct summary swap_ins = group_summary(group, "swap_ins");

	return !job && (swap_ins.mean > 0 ||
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
	  { "pressure", "memory_pressure_pct" },
	  { "system", "host_memory_pressure_pct" },
	  { "steal", "steal_pct" },
	  { "longest gap", "max_gap_ns" } },
	"Swap-ins and refaults are pages; pressure is the share of the time in which some task of the guests waited for memory, and system is the same for any task of the host, which includes swap I/O."
};

static bool is_incomplete(const struct row *row, unsigned int arm,
			  const struct kchase_column *column, unsigned int job)
{
	g_autofree char *name = metric_name_for_job(column->metric, job);
	bool own = group_is_incomplete(row->groups->pdata[arm], name);

	if (column->heading != change)
		return own;
	return arm && (own || group_is_incomplete(row->groups->pdata[0], name));
}

/* A metric's name ends in its unit. */
static struct human figure_of_metric(const char *metric, double value)
{
	if (g_str_has_suffix(metric, "_pct"))
		return figure_share(value);
	if (g_str_has_suffix(metric, "_ns") || g_str_has_prefix(metric, "ns_"))
		return human_time(value);
	return figure(value, 4);
}

static void add_cell(struct block *table, const struct row *row,
		     unsigned int arm, const struct kchase_column *column,
		     unsigned int job)
{
	g_autofree char *name = metric_name_for_job(column->metric, job);
	struct summary own = group_summary(row->groups->pdata[arm], name);

	if (is_incomplete(row, arm, column, job)) {
		table_cell(table, "n/a *");
		table_note(
			table,
			"* unknown in some repeats; a mean of the others would mislead");
		return;
	}
	if (column->heading != change)
		table_cell(table,
			   figure_of_metric(column->metric, own.mean).text);
	else if (arm)
		table_improvement(table, comparison_of(row, name, arm));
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
				 const struct cause_table *kind,
				 unsigned int job)
{
	g_autofree char *which = g_strdup_printf(", job %u", job);
	g_autofree char *label = conditions_label(dataset);
	struct block *table = document_add(document, BLOCK_TABLE,
					   "%s%s: means of the repeats%s",
					   kind->digest->title,
					   job ? which : "", label);
	const struct kchase_column *column;

	table_row(table, "");
	for (column = kind->digest->columns; column->heading; column++)
		if (is_shown(dataset, column))
			table_cell(table, column->heading);
	if (kind->digest->note)
		table_note(table, kind->digest->note);
	return table;
}

static void flag_no_stalls(struct block *table, const struct dataset *dataset,
			   const struct row *row, unsigned int job)
{
	g_autofree char *note = NULL;
	const struct group *group;

	for_each_item(group, row->groups)
		if (group->good && !group_never_stalled(group, job))
			return;
	note = g_strdup_printf(
		"Nothing stalled%s%s: samples only count intervals, so compare the rate.",
		dataset->rows->len > 1 ? " in " : "",
		dataset->rows->len > 1 ? row->name : "");
	table_note(table, note);
}

static void add_rows(struct block *table, const struct dataset *dataset,
		     const struct row *row, const struct cause_table *kind,
		     unsigned int job)
{
	const struct kchase_column *column;
	unsigned int arm;

	for (arm = 0; arm < row->groups->len; arm++) {
		g_autofree char *name = dataset_group_name(dataset, row, arm);

		table_row(table, name);
		for (column = kind->digest->columns; column->heading; column++)
			if (is_shown(dataset, column))
				add_cell(table, row, arm, column, job);
	}
	if (kind->digest == &samples)
		flag_no_stalls(table, dataset, row, job);
}

static void add_table(GPtrArray *document, const struct dataset *dataset,
		      const struct cause_table *kind, unsigned int job)
{
	struct block *table = NULL;
	const struct row *row;
	unsigned int arm;

	for_each_item(row, dataset->rows) {
		for (arm = 0; arm < row->groups->len; arm++)
			if (kind->applies(dataset, kind,
					  row->groups->pdata[arm], job))
				break;
		if (arm == row->groups->len)
			continue;
		if (!table)
			table = start_table(document, dataset, kind, job);
		add_rows(table, dataset, row, kind, job);
	}
}

static void add_tables(GPtrArray *document, const struct dataset *dataset,
		       struct cause_table kind)
{
	unsigned int job;

	for (job = 0; job < KCHASE_MAX_JOBS; job++)
		add_table(document, dataset, &kind, job);
}

void section_causes(GPtrArray *document, const struct dataset *dataset)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	unsigned int i;

	/* A CSV file's metrics may have these names, and mean something else. */
	if (!dataset->folders->len)
		return;
	add_tables(document, dataset,
		   (struct cause_table){ &samples, samples_matter });
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++) {
		const struct kchase_digest *own =
			kchase_results_schemas[i].digest;

		if (own && g_hash_table_add(seen, (void *)own))
			add_tables(document, dataset,
				   (struct cause_table){ own, is_declared });
	}
	add_tables(document, dataset,
		   (struct cause_table){ &memory, memory_matters });
}
