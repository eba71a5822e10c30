// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analysis/comparison.h"
#include "analysis/gate.h"
#include "util/error.h"

bool gate_parse(const char *text, double *pct, GError **error)
{
	return setting_parse_percent(text, pct) ||
	       lab_usage(
		       error,
		       "--fail-on-regression is '%s', not a percentage such as 5",
		       text);
}

/* Against a baseline that may be 0, there is no interval. */
static bool has_regressed(const struct row *row, const struct metric *metric,
			  unsigned int arm, double pct)
{
	struct comparison both = comparison_of(row, metric->name, arm);

	if (both.verdict != VERDICT_WORSE && both.verdict != VERDICT_SAME)
		return false;
	if (isnan(both.strict.high_pct))
		return comparison_is_worse_by(row, metric, arm, pct);
	return both.strict.high_pct < -pct;
}

/* The repeats that are left out tend to be the worst. */
static bool has_holes(const struct group *group, const struct metric *metric)
{
	return group->repeats->len > group->good ||
	       group_is_incomplete(group, metric->name);
}

/* Of one @arm. The first comparison that cannot be told goes to @doubt. */
static bool check_arm(const struct dataset *dataset, const struct row *row,
		      unsigned int arm, double pct, GError **doubt,
		      GError **error)
{
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	const struct metric *metric;

	if (!row->metrics->len && !*doubt)
		lab_fail(doubt, "%s has no result", name);
	for_each_item(metric, row->metrics) {
		struct comparison both;

		if (!metric->headline)
			continue;
		both = comparison_of(row, metric->name, arm);
		if (has_regressed(row, metric, arm, pct)) {
			g_set_error(
				error, LAB_ERROR, LAB_ERROR_REGRESSED,
				"regression: %s is more than %g%% worse than %s in %s",
				name, pct, (char *)dataset->arms->pdata[0],
				metric->name);
			return false;
		}
		if (*doubt)
			continue;
		if (both.base.untestable || both.arm.untestable)
			lab_fail(doubt, "%s counted its time in instructions",
				 name);
		else if (isnan(both.strict.p) ||
			 has_holes(row->groups->pdata[0], metric) ||
			 has_holes(row->groups->pdata[arm], metric))
			lab_fail(
				doubt,
				"%s or its baseline has too few good repeats of %s",
				name, metric->name);
		else if (both.alpha < STATS_ALPHA && !both.verdict &&
			 !row_is_decided(row, arm))
			lab_fail(doubt,
				 "%s has not been repeated until decided",
				 name);
	}
	return true;
}

bool gate_check(const struct dataset *dataset, double pct, GError **error)
{
	g_autoptr(GError) doubt = NULL;
	const struct row *row;
	unsigned int arm;

	if (dataset->arms->len < 2)
		lab_fail(&doubt, "there is only one arm");
	for_each_item(row, dataset->rows)
		for (arm = 1; arm < row->groups->len; arm++)
			if (!check_arm(dataset, row, arm, pct, &doubt, error))
				return false;
	return !doubt ||
	       lab_fail(error, "cannot tell whether there is a regression: %s",
			doubt->message);
}
