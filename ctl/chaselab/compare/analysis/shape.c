// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "compare/analysis/shape.h"
#include "compare/analysis/stats.h"

/* Of three values, one is too often far from the other two. */
#define MIN_VALUES 4
/* How many outliers are looked for; each hides the others from the test. */
#define MAX_OUTLIERS 8
/* As a part of the median: too little to tell of. */
#define SMALL_GAP 0.02
/* What two groups leave of the variance, at most. A steady drift leaves 0.25. */
#define MAX_WITHIN 0.15

struct sample {
	const double *sorted;
	size_t n;
	double median;
	double rounding; /* the variance that comes of printing few digits */
};

/* The sum of squares of the values from @first up to @end, about their mean. */
static double squares(const struct sample *sample, size_t first, size_t end)
{
	return gsl_stats_tss(sample->sorted + first, 1, end - first) +
	       (double)(end - first) * sample->rounding;
}

/*
 * Whether normal noise would rarely let @chosen of the values stand @gap apart,
 * and so leave only the part @left of the squares of @tested values. This is
 * Grubbs's test, with a bound for the tail of t, and Bonferroni's for the choice.
 */
static bool stands_apart(const struct sample *sample, size_t chosen,
			 size_t tested, double left, double gap)
{
	double share = gap / fabs(sample->median);
	double log_p = gsl_sf_lnchoose(sample->n, chosen) +
		       (double)(tested - 2) / 2 * log(left);

	/*
	 * A table has many arms, so a small gap needs strong evidence: p below
	 * 0.0005 for 5% of the median, 0.004 for 10%, and 0.05 from 23% on.
	 */
	return share > SMALL_GAP &&
	       log_p < log(fmin(4 * pow(share, 3), STATS_ALPHA));
}

static size_t find_split(const struct sample *sample)
{
	const double *sorted = sample->sorted;
	size_t i, split = 0, n = sample->n;
	double mean = gsl_stats_mean(sorted, 1, n), sum = 0, best = 0, left;

	for (i = 1; i < n; i++) {
		double between;

		sum += sorted[i - 1] - mean;
		between = sum * sum / (double)(i * (n - i));
		if (between > best) {
			best = between;
			split = i;
		}
	}
	if (MIN(split, n - split) < MAX(2, n / 8))
		return 0;
	left = (squares(sample, 0, split) + squares(sample, split, n)) /
	       squares(sample, 0, n);
	if (left < MAX_WITHIN &&
	    stands_apart(sample, split, n, left,
			 sorted[(split + n) / 2] - sorted[split / 2]))
		return split;
	return 0;
}

struct shape shape_of(const double *sorted, size_t n)
{
	struct shape shape = { 0, 0, n }, core = shape;
	struct sample sample = { sorted, n, 0, 0 };
	size_t count;

	if (n < MIN_VALUES)
		return shape;
	sample.median = gsl_stats_median_from_sorted_data(sorted, 1, n);
	sample.rounding = stats_rounding(sorted, n);
	shape.split = find_split(&sample);

	/* Peels off the farthest value. The last that stands apart settles it. */
	for (count = 1; !shape.split && count <= MIN((n - 1) / 2, MAX_OUTLIERS);
	     count++) {
		double below = sample.median - sorted[core.first];
		double above = sorted[core.end - 1] - sample.median;
		double all = squares(&sample, core.first, core.end);

		if (below > above)
			core.first++;
		else
			core.end--;
		if (stands_apart(&sample, count, n - count + 1,
				 squares(&sample, core.first, core.end) / all,
				 fmax(below, above)))
			shape = core;
	}
	return shape;
}
