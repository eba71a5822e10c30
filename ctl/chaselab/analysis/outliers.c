// SPDX-License-Identifier: GPL-2.0-or-later
/* Warns of headline rows whose mean and test do not describe their repeats. */
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/comparison.h"
#include "analysis/shape.h"
#include "analysis/sources.h"

#define MAX_NAMED 8

/* What a test rests on: an arm's values, or its ratios to the baseline's. */
struct series {
	const char *what;
	const double *values;
	const struct origin *origins;
	size_t n;
};

/* Lists the values that @order has from @first up to @end. */
static void name_values(GString *text, const struct series *series,
			const size_t *order, size_t first, size_t end)
{
	size_t i;

	for (i = first; i < MIN(end, first + MAX_NAMED); i++) {
		struct origin origin = series->origins[order[i]];

		g_string_append_printf(text, "%s%g ", text->len ? ", " : "",
				       series->values[order[i]]);
		if (origin.line)
			g_string_append_printf(text, "on line %u", origin.line);
		else
			g_string_append_printf(text, "in repeat %u",
					       origin.round + 1);
	}
}

static void check_shape(struct dataset *dataset, const char *group,
			const struct series *series)
{
	g_autofree size_t *order = g_new(size_t, series->n);
	g_autofree double *sorted = g_new0(double, series->n);
	g_autoptr(GString) outliers = g_string_new(NULL);
	size_t i, n = series->n;
	struct shape shape;

	gsl_sort_index(order, series->values, 1, n);
	for (i = 0; i < n; i++)
		sorted[i] = series->values[order[i]];
	shape = shape_of(sorted, n);
	if (shape.split)
		dataset_warn(
			dataset, "two_groups",
			"%s: %s falls into two groups, %zu repeats from %g to %g and %zu from %g to %g; the mean describes neither",
			group, series->what, shape.split, sorted[0],
			sorted[shape.split - 1], n - shape.split,
			sorted[shape.split], sorted[n - 1]);
	name_values(outliers, series, order, 0, shape.first);
	name_values(outliers, series, order, shape.end, n);
	if (outliers->len)
		dataset_warn(
			dataset, "outlier",
			"%s: %s has %s: %s, where the median is %g; the mean and the test count every repeat",
			group, series->what,
			shape.end - shape.first + 1 < n ? "outliers" :
							  "an outlier",
			outliers->str,
			gsl_stats_median_from_sorted_data(sorted, 1, n));
}

static void check_values(struct dataset *dataset, const struct row *row,
			 const char *metric, unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	const GArray *values = group_values(group, metric);
	g_autofree char *name = dataset_group_name(dataset, row, arm);

	if (values && !group->under[CONDITION_INSTRUCTION_CLOCK])
		check_shape(dataset, name,
			    &(struct series){ metric, (double *)values->data,
					      group_origins(group, metric),
					      values->len });
}

/* Hosts split both arms into groups, which pairing allows for. */
static void check_ratios(struct dataset *dataset, const struct row *row,
			 const char *metric, unsigned int arm)
{
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	g_autofree char *what =
		g_strconcat(metric, " over the baseline's", NULL);
	g_auto(pairs_t) pairs = {};
	size_t i;

	pairs_find(&pairs, row, metric, arm);
	for (i = 0; i < pairs.n; i++) {
		pairs.arm[i] /= pairs.base[i];
		if (!isfinite(pairs.arm[i])) {
			check_values(dataset, row, metric, 0);
			check_values(dataset, row, metric, arm);
			return;
		}
	}
	check_shape(dataset, name,
		    &(struct series){ what, pairs.arm, pairs.origins,
				      pairs.n });
}

static void check_pairing(struct dataset *dataset, const struct row *row,
			  const char *metric, unsigned int arm)
{
	struct comparison comparison = comparison_of(row, metric, arm);
	size_t before = group_summary(row->groups->pdata[0], metric).n;
	size_t after = group_summary(row->groups->pdata[arm], metric).n;
	g_autofree char *name = dataset_group_name(dataset, row, arm);

	if (comparison.arm.n < MAX(before, after) && comparison.paired)
		dataset_warn(
			dataset, "unpaired",
			"%s: %s is compared over the %zu rounds that both arms have, which leaves out %zu of the baseline's and %zu of this arm's",
			name, metric, comparison.arm.n,
			before - comparison.arm.n, after - comparison.arm.n);
	else if (!comparison.paired && !isnan(comparison.contrast.p))
		dataset_warn(
			dataset, "unpaired",
			"%s: %s is not paired: fewer than two of its rounds are the baseline's too",
			name, metric);
}

void outliers_check(struct dataset *dataset, const struct row *row,
		    const char *metric)
{
	bool uses_baseline = row->groups->len == 1;
	unsigned int arm;

	for (arm = 1; arm < row->groups->len; arm++) {
		const struct group *group = row->groups->pdata[arm];

		if (group->paired)
			check_pairing(dataset, row, metric, arm);
		if (comparison_of(row, metric, arm).paired) {
			check_ratios(dataset, row, metric, arm);
		} else {
			check_values(dataset, row, metric, arm);
			uses_baseline = true;
		}
	}
	if (uses_baseline)
		check_values(dataset, row, metric, 0);
}
