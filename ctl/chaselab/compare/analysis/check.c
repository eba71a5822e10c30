// SPDX-License-Identifier: GPL-2.0-or-later
/* Completes a dataset, and finds what makes its cells less comparable than they look. */

#include <kchase/schemas.h>

#include "compare/analysis/judgement.h"
#include "compare/analysis/losses.h"
#include "compare/analysis/sources.h"
#include "util/error.h"

/* One directory must open whatever it holds, and there such a row is unjudged. */
static bool check_workloads(const struct cell_data *cell, GError **error)
{
	const struct cell_data *base = cell_base(cell);
	const struct job_data *job;

	if (cell->row->dataset->directories->len == 1)
		return true;
	for_each_element(job, cell->jobs) {
		const struct job_data *other =
			jobs_find(base->jobs, job->prefix);

		if (other && !job->load &&
		    MIN(job->workload, other->workload) >= 0 &&
		    job->workload != other->workload)
			return lab_fail(
				error,
				"%s ran %s and %s ran %s, which count different things and cannot be compared",
				cell_name(base),
				kchase_schemas[other->workload].name,
				cell_name(cell),
				kchase_schemas[job->workload].name);
	}
	return true;
}

static void check_conditions(struct dataset *dataset, const struct row *row)
{
	const struct cell_data *cell;
	unsigned int i;

	for (i = 0; i < CONDITIONS; i++) {
		unsigned int good = 0, under = 0;

		for_each_item(cell, row->cells) {
			good += cell->good;
			under += cell->under[i];
		}
		if (under && under < good)
			dataset_warn(
				dataset, "mixed_conditions",
				"case '%s' mixes %s repeats (%u) with others (%u)",
				row->name, condition_names[i].label, under,
				good - under);
	}
}

static void check_cell(struct dataset *dataset, const struct cell_data *cell)
{
	const struct losses *sum = cell->losses;

	if (!cell->saved && !cell->good)
		dataset_warn(dataset, "missing_case",
			     "arm '%s' has no case '%s'", cell_arm_name(cell),
			     cell->row->name);
	if (cell->repeats->len < cell->planned && !cell_is_settled(cell))
		dataset_warn(dataset, "missing_repeats",
			     "%s: %u of %u repeats have not been run",
			     cell_name(cell),
			     cell->planned - cell->repeats->len, cell->planned);
	if (sum && sum->lost_events > 0)
		dataset_warn(
			dataset, "lost_events",
			"%s: %.0f of the host's trace events were lost, and their time is unexplained",
			cell_name(cell), sum->lost_events);
	if (sum && sum->dropped_gaps > 0)
		dataset_warn(
			dataset, "dropped_gaps",
			"%s: the module dropped %.0f gaps, and their time is unexplained",
			cell_name(cell), sum->dropped_gaps);
	circumstances_check(cell);
}

static void check_measure(const struct row *row, const struct measure *measure)
{
	const struct metric *metric = &measure->metric;
	struct dataset *dataset = row->dataset;
	const struct summary only = cell_summary(row->cells->pdata[0], measure);

	if (measure->rough)
		dataset_warn(
			dataset, "units_differ",
			"%s is turned into %s as bytes in powers of 1000, though some programs mean 1024",
			metric->name, metric->unit);
	/* Only older results can have it so: they saved "higher" as a default. */
	if (!metric->declared && metric->better == BETTER_HIGHER &&
	    measure->unit.of == QUANTITY_TIME)
		dataset_warn(
			dataset, "assumed_direction",
			"%s is in %s, but its results say that more is better; if that was not meant, give --better lower",
			metric->name, metric->unit);
	/* With several arms, the rows say these. */
	if (row->cells->len == 1 && measure->doubt)
		dataset_warn(dataset, "doubtful_number", "%s: %s", metric->name,
			     measure->doubt);
	if (row->cells->len == 1 && metric->foreign &&
	    dataset->directories->len && only.least == 0 && only.most == 0)
		dataset_warn(
			dataset, "doubtful_number",
			"%s is 0 in every repeat; the last match of its pattern counts",
			metric->name);
	outliers_check(row, measure);
}

static void check_directory(struct dataset *dataset,
			    const struct results *results)
{
	if (results->shard.count > 1)
		dataset_warn(
			dataset, "shard",
			"%s is shard %u of %u; 'chaselab merge' joins them",
			results->dir, results->shard.index,
			results->shard.count);
	if (results->strays)
		dataset_warn(dataset, "stray_repeats",
			     "%s holds %u repeats that its " RESULTS_INDEX
			     " does not provide for, and they are left out",
			     results->dir, results->strays);
}

static void check_incomplete(struct dataset *dataset,
			     const struct cell_data *cell)
{
	const struct measure *measure;

	for_each_item(measure, cell->row->measures)
		if (cell_is_incomplete(cell, measure))
			dataset_warn(dataset, "incomplete",
				     "%s: %s is from %zu of %u repeats",
				     cell_name(cell), measure->metric.name,
				     cell_summary(cell, measure).n,
				     cell_expected(cell, measure));
}

static void check_all(struct dataset *dataset)
{
	/* These go first, so that no number of others can crowd them out. */
	g_autoptr(GArray) recorded = dataset->warnings;
	const struct saved_warning *warning;
	const struct results *results;
	const struct measure *measure;
	const struct cell_data *cell;
	const struct row *row;

	dataset->warnings = warnings_new();
	if (dataset->under[CONDITION_INSTRUCTION_CLOCK])
		dataset_warn(
			dataset, "instruction_clock",
			"time is counted in instructions, and is not the hardware's");
	for_each_item(results, dataset->directories)
		check_directory(dataset, results);
	for_each_item(row, dataset->rows) {
		check_conditions(dataset, row);
		idle_knobs_check(dataset, row);
		for_each_item(cell, row->cells)
			check_cell(dataset, cell);
	}
	for_each_item(row, dataset->rows)
		for_each_main(measure, row)
			check_measure(row, measure);
	for_each_element(warning, recorded)
		dataset_pass_warning(dataset, warning, "");
	/* These go last: they can be many, and the figures are marked too. */
	for_each_cell_data(cell, dataset)
		check_incomplete(dataset, cell);
}

bool dataset_finish(struct dataset *dataset, GError **error)
{
	const struct cell_data *cell;

	for_each_cell_data(cell, dataset)
		if (!check_workloads(cell, error))
			return false;
	if (!dataset_choose(dataset, error))
		return false;
	dataset_judge(dataset);
	check_all(dataset);
	return true;
}
