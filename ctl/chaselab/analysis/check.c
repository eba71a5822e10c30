// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds what makes the groups of a dataset less comparable than they look. */
#include <kchase/figure.h>

#include "analysis/comparison.h"
#include "analysis/losses.h"
#include "analysis/sources.h"
#include "util/unit.h"

static void check_conditions(struct dataset *dataset, const struct row *row)
{
	const struct group *group;
	unsigned int i;

	for (i = 0; i < CONDITIONS; i++) {
		unsigned int good = 0, under = 0;

		for_each_item(group, row->groups) {
			good += group->good;
			under += group->under[i];
		}
		if (under && under < good)
			dataset_warn(
				dataset, "mixed_conditions",
				"case '%s' mixes %s repeats (%u) with others (%u), which by itself changes the result",
				row->name, condition_names[i].label, under,
				good - under);
	}
}

/* A workload says which of its figures must stay at 0. */
static void check_alarms(struct dataset *dataset, const struct group *group,
			 const char *name, const char *key)
{
	const struct part *part = g_hash_table_lookup(group->parts, key);
	const struct kchase_figure *own;
	unsigned int workload;

	for (workload = 0; part && workload < KCHASE_NR_WORKLOADS; workload++)
		kchase_for_each_figure(own, workload)
			if (own->verdict && part->workloads >> workload & 1 &&
			    part_summary(group, key, own->metric).mean > 0)
				dataset_warn(dataset, own->metric, "%s: %s",
					     name, own->verdict);
}

static void check_trace(struct dataset *dataset, const struct losses *sum,
			const char *name)
{
	if (sum->lost_events > 0)
		dataset_warn(
			dataset, "lost_events",
			"%s: %.0f of the host's trace events were lost, and their time is unexplained",
			name, sum->lost_events);
	if (sum->dropped_gaps > 0)
		dataset_warn(
			dataset, "dropped_gaps",
			"%s: the module dropped %.0f gaps, and their time is unexplained",
			name, sum->dropped_gaps);
}

static void check_group(struct dataset *dataset, const struct row *row,
			unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	const char *part;

	if (!group->settings && !g_hash_table_size(group->values))
		dataset_warn(dataset, "missing_case",
			     "arm '%s' has no case '%s'",
			     (const char *)dataset->arms->pdata[arm],
			     row->name);
	if (group->repeats->len < group->planned && !row_is_decided(row, arm))
		dataset_warn(dataset, "missing_repeats",
			     "%s: %u of %u repeats have not been run", name,
			     group->planned - group->repeats->len,
			     group->planned);
	for_each_item(part, dataset->parts)
		check_alarms(dataset, group, name, part);
	if (group->losses)
		check_trace(dataset, group->losses, name);
	circumstances_check(dataset, row, arm);
}

static void check_metrics(struct dataset *dataset, const struct row *row,
			  unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	const struct metric *metric;

	for_each_item(metric, row->metrics)
		if (group_is_incomplete(group, metric->name))
			dataset_warn(dataset, "incomplete",
				     "%s: %s is from %zu of %u repeats", name,
				     metric->name,
				     group_summary(group, metric->name).n,
				     group_expected(group, metric->name));
}

void dataset_check_incomplete(struct dataset *dataset)
{
	unsigned int i, arm;

	for (i = 0; i < dataset->rows->len; i++)
		for (arm = 0; arm < dataset->arms->len; arm++)
			check_metrics(dataset, dataset->rows->pdata[i], arm);
}

/* A figure that is not as it was printed needs its unit beside it. */
static void name_unit(struct dataset *dataset, const struct row *row,
		      struct metric *metric)
{
	g_autofree char *rest = NULL;

	if (!metric->printed || !*metric->printed)
		return;
	/* Results that were saved without units need no word while none differ. */
	if (metric->bare && (metric->converted || !dataset->directories->len))
		dataset_warn(
			dataset, "units_differ",
			"in case '%s', some rows or repeats give %s no unit, and are taken for %s",
			row->name, metric->name, metric->printed);
	if (!metric->converted)
		return;
	rest = metric->unit;
	metric->unit =
		g_strconcat(metric->printed, *rest ? ", " : "", rest, NULL);
}

/* Saved settings do not say whether better = higher was only the default. */
static void check_direction(struct dataset *dataset, const struct row *row,
			    const struct metric *metric)
{
	if (dataset->directories->len && metric->better == BETTER_HIGHER &&
	    metric->printed && unit_is_time(metric->printed))
		dataset_warn(
			dataset, "assumed_direction",
			"case '%s' is measured in %s, yet counts as a rate, of which more is better; for a time, set better = lower",
			row->name, metric->printed);
}

void dataset_check(struct dataset *dataset)
{
	/* These go first, so that no number of others can crowd them out. */
	g_autoptr(json_object) recorded = dataset->warnings;
	const struct results *results;
	struct metric *metric;
	const struct row *row;
	unsigned int i, arm;

	dataset->warnings = json_object_new_array();
	comparisons_adjust(dataset);
	if (dataset->under[CONDITION_INSTRUCTION_CLOCK])
		dataset_warn(
			dataset, "instruction_clock",
			"time is counted in instructions, and is not the hardware's");
	for_each_item(results, dataset->directories) {
		struct shard shard = results_index_shard(results->index);

		if (shard.count > 1)
			dataset_warn(
				dataset, "shard",
				"%s is shard %u of %u; 'chaselab merge' joins them",
				results->dir, shard.index, shard.count);
		if (results->strays)
			dataset_warn(
				dataset, "stray_repeats",
				"%s holds %u repeats that its " RESULTS_INDEX
				" does not provide for, and they are left out",
				results->dir, results->strays);
	}
	for_each_item(row, dataset->rows) {
		check_conditions(dataset, row);
		idle_knobs_check(dataset, row);
		for (arm = 0; arm < row->groups->len; arm++)
			check_group(dataset, row, arm);
	}
	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			name_unit(dataset, row, metric);
			check_direction(dataset, row, metric);
			if (metric->headline)
				outliers_check(dataset, row, metric->name);
		}
	}
	for (i = 0; i < json_count(recorded, ""); i++)
		dataset_pass_warning(dataset, json_at(recorded, "", i), "");
	/* These go last: they can be many, and the figures are marked too. */
	dataset_check_incomplete(dataset);
}
