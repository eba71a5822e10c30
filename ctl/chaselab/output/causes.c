// SPDX-License-Identifier: GPL-2.0-or-later
/* Tables with a row for each case and arm, which explain the headline. */
#include <kchase/spec.h>

#include "analysis/figures.h"
#include "output/figure.h"
#include "output/sections.h"

enum style {
	STYLE_COUNT,
	STYLE_SHARE,
	STYLE_TIME,
	STYLE_CHANGE,
};

struct cause_column {
	const char *heading;
	const char *metric;
	enum style style;
};

/* A case is in the table if @applies is true of one of its groups. */
struct cause_table {
	const char *title;
	bool (*applies)(const struct dataset *dataset,
			const struct group *group, unsigned int job);
	const struct cause_column *columns;
	const char *note;
};

static struct summary summarize(const struct group *group, const char *metric,
				unsigned int job)
{
	g_autofree char *name = metric_name_for_job(metric, job);

	return group_summary(group, name);
}

static bool samples_matter(const struct dataset *dataset,
			   const struct group *group, unsigned int job)
{
	struct summary stalls = summarize(group, "stalls", job);

	return stalls.n && (stalls.mean > 0 || dataset->folders->len > 1 ||
			    group->runs_chase);
}

static bool has_lock(const struct dataset *dataset G_GNUC_UNUSED,
		     const struct group *group, unsigned int job)
{
	return summarize(group, "holder_lost_pct", job).n > 0;
}

static bool has_latency(const struct dataset *dataset G_GNUC_UNUSED,
			const struct group *group, unsigned int job)
{
	return summarize(group, "latency_p99_ns", job).n > 0;
}

static bool memory_matters(const struct dataset *dataset G_GNUC_UNUSED,
			   const struct group *group, unsigned int job)
{
	struct summary swap_ins = group_summary(group, "swap_ins");

	return !job && (swap_ins.mean > 0 || (swap_ins.n && group->runs_chase));
}

static const struct cause_column sample_columns[] = {
	{ "samples", "total_samples", STYLE_COUNT },
	{ "change", "total_samples", STYLE_CHANGE },
	{ "stalls", "stalls", STYLE_COUNT },
	{ "ops/s", "ops_per_s", STYLE_COUNT },
	{ "change", "ops_per_s", STYLE_CHANGE },
	{ "per op", "ns_per_op", STYLE_TIME },
	{}
};

static const struct cause_column lock_columns[] = {
	{ "holder", "holder_lost_pct", STYLE_SHARE },
	{ "waiter", "waiter_lost_pct", STYLE_SHARE },
	{ "steal", "steal_pct", STYLE_SHARE },
	{ "overruns", "holder_preemptions", STYLE_COUNT },
	{ "p99 wait", "wait_p99_ns", STYLE_TIME },
	{ "fairness", "fairness", STYLE_COUNT },
	{}
};

static const struct cause_column latency_columns[] = {
	{ "per op", "ns_per_op", STYLE_TIME },
	{ "p99", "latency_p99_ns", STYLE_TIME },
	{ "longest gap", "max_gap_ns", STYLE_TIME },
	{ "steal", "steal_pct", STYLE_SHARE },
	{}
};

static const struct cause_column memory_columns[] = {
	{ "swap-ins/s", "swap_ins_per_s", STYLE_COUNT },
	{ "refaults/s", "refaults_per_s", STYLE_COUNT },
	{ "pressure", "memory_pressure_pct", STYLE_SHARE },
	{ "system", "host_memory_pressure_pct", STYLE_SHARE },
	{ "steal", "steal_pct", STYLE_SHARE },
	{ "longest gap", "max_gap_ns", STYLE_TIME },
	{}
};

static const struct cause_table cause_tables[] = {
	{ "Total samples, and the rate", samples_matter, sample_columns, NULL },
	{ "Time lost to preemption", has_lock, lock_columns,
	  "holder, waiter: the share of the window in which a lock stood still because its holder, or the next in line, was not running. steal: the share of vCPU time that the host withheld. overruns: preempted holds." },
	{ "Latency", has_latency, latency_columns, NULL },
	{ "Host memory", memory_matters, memory_columns,
	  "Swap-ins and refaults are pages; pressure is the share of the time in which some task of the guests waited for memory, and system is the same for any task of the host, which includes swap I/O." },
};

static bool is_incomplete(const struct row *row, unsigned int arm,
			  const struct cause_column *column, unsigned int job)
{
	g_autofree char *name = metric_name_for_job(column->metric, job);
	bool own = group_is_incomplete(row->groups->pdata[arm], name);

	if (column->style != STYLE_CHANGE)
		return own;
	return arm && (own || group_is_incomplete(row->groups->pdata[0], name));
}

static void add_cell(struct block *table, const struct row *row,
		     unsigned int arm, const struct cause_column *column,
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
	if (column->style == STYLE_COUNT)
		table_cell(table, figure(own.mean, 4).text);
	else if (column->style == STYLE_SHARE)
		table_cell(table, figure_share(own.mean).text);
	else if (column->style == STYLE_TIME)
		table_cell(table, human_time(own.mean).text);
	else if (arm)
		table_improvement(table, comparison_of(row, name, arm));
	else
		table_cell(table, "");
}

static bool is_shown(const struct dataset *dataset,
		     const struct cause_column *column)
{
	return column->style != STYLE_CHANGE || dataset->arms->len > 1;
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
					   kind->title, job ? which : "",
					   label);
	const struct cause_column *column;

	table_row(table, "");
	for (column = kind->columns; column->heading; column++)
		if (is_shown(dataset, column))
			table_cell(table, column->heading);
	if (kind->note)
		table_note(table, kind->note);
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
	const struct cause_column *column;
	unsigned int arm;

	for (arm = 0; arm < row->groups->len; arm++) {
		g_autofree char *name = dataset_group_name(dataset, row, arm);

		table_row(table, name);
		for (column = kind->columns; column->heading; column++)
			if (is_shown(dataset, column))
				add_cell(table, row, arm, column, job);
	}
	if (kind->columns == sample_columns)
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
			if (kind->applies(dataset, row->groups->pdata[arm],
					  job))
				break;
		if (arm == row->groups->len)
			continue;
		if (!table)
			table = start_table(document, dataset, kind, job);
		add_rows(table, dataset, row, kind, job);
	}
}

void section_causes(GPtrArray *document, const struct dataset *dataset)
{
	unsigned int i, job;

	/* A CSV file's metrics may have these names, and mean something else. */
	if (!dataset->folders->len)
		return;
	for (i = 0; i < ARRAY_SIZE(cause_tables); i++)
		for (job = 0; job < KCHASE_MAX_JOBS; job++)
			add_table(document, dataset, &cause_tables[i], job);
}
