// SPDX-License-Identifier: GPL-2.0-or-later
/* Warns of main rows whose mean and test do not describe their repeats. */
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "compare/analysis/judgement.h"
#include "compare/analysis/shape.h"
#include "compare/analysis/sources.h"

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

static void check_shape(const struct cell_data *cell,
			const struct series *series)
{
	struct dataset *dataset = cell->row->dataset;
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
			cell_name(cell), series->what, shape.split, sorted[0],
			sorted[shape.split - 1], n - shape.split,
			sorted[shape.split], sorted[n - 1]);
	name_values(outliers, series, order, 0, shape.first);
	name_values(outliers, series, order, shape.end, n);
	if (outliers->len)
		dataset_warn(
			dataset, "outlier",
			"%s: %s has %s: %s, where the median is %g; the mean and the test count every repeat",
			cell_name(cell), series->what,
			shape.end - shape.first + 1 < n ? "outliers" :
							  "an outlier",
			outliers->str,
			gsl_stats_median_from_sorted_data(sorted, 1, n));
}

static void check_values(const struct cell_data *cell,
			 const struct measure *measure)
{
	const struct values *values = cell_values(cell, measure);

	if (values->numbers && !cell->under[CONDITION_INSTRUCTION_CLOCK])
		check_shape(cell,
			    &(struct series){
				    measure->metric.name,
				    (double *)values->numbers->data,
				    (struct origin *)values->origins->data,
				    values->numbers->len });
}

/* Hosts split both arms into groups, which pairing allows for. */
static void check_ratios(const struct cell_data *cell,
			 const struct measure *measure)
{
	g_autofree char *what =
		g_strconcat(measure->metric.name, " over the baseline's", NULL);
	g_auto(pairs_t) pairs = {};
	size_t i;

	pairs_find(&pairs, cell, measure);
	for (i = 0; i < pairs.n; i++) {
		pairs.arm[i] /= pairs.base[i];
		if (!isfinite(pairs.arm[i])) {
			check_values(cell_base(cell), measure);
			check_values(cell, measure);
			return;
		}
	}
	check_shape(cell, &(struct series){ what, pairs.arm, pairs.origins,
					    pairs.n });
}

static void check_pairing(const struct cell_data *cell,
			  const struct measure *measure,
			  const struct judgement *row)
{
	size_t before = cell_summary(cell_base(cell), measure).n;
	size_t after = cell_summary(cell, measure).n, n = row->test.arm.n;

	if (row->paired && n < MAX(before, after) && !cell->sequential)
		dataset_warn(
			cell->row->dataset, "unpaired",
			"%s: %s is compared over the %zu rounds that both arms have, which leaves out %zu of the baseline's and %zu of this arm's",
			cell_name(cell), measure->metric.name, n, before - n,
			after - n);
	else if (!row->paired && !isnan(row->p))
		dataset_warn(
			cell->row->dataset, "unpaired",
			"%s: %s is not paired: each value needs a round of its own, and two of those must be the baseline's too",
			cell_name(cell), measure->metric.name);
}

void outliers_check(const struct row *row, const struct measure *measure)
{
	bool uses_baseline = row->cells->len == 1;
	const struct cell_data *cell;

	for_each_item(cell, row->cells) {
		struct judgement judgement;

		if (!cell->arm)
			continue;
		judgement = judgement_of(cell, measure);
		if (cell->paired)
			check_pairing(cell, measure, &judgement);
		(judgement.paired ? check_ratios : check_values)(cell, measure);
		uses_baseline |= !judgement.paired;
	}
	if (uses_baseline)
		check_values(row->cells->pdata[0], measure);
}
