/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The statistics of a comparison. Whatever is undefined is NAN. */
#ifndef ANALYSIS_STATS_H
#define ANALYSIS_STATS_H

#include "experiment/settings.h"

#define STATS_ALPHA 0.05

struct summary {
	size_t n;
	double mean;
	double median;
	double stddev; /* of the sample, so with n - 1 */
	bool untestable; /* the spread is no sample of any noise */
};

/* An arm against the baseline. A positive percentage is always better. */
struct contrast {
	double improvement_pct;
	double low_pct;
	double high_pct;
	double p;
};

struct summary stats_summarize(const double *values, size_t n);

/* Half the width of the 95% interval of the mean; none if it is untestable. */
double stats_margin(const struct summary *summary);

/*
 * Welch's p, and Fieller's interval for the ratio of the means. The
 * interval holds the ratios that Welch's test would not reject, so it leaves
 * out 0% exactly when p is below @alpha. There is neither if a side is
 * untestable.
 */
struct contrast stats_contrast(const struct summary *base,
			       const struct summary *arm, enum better better,
			       double alpha);

/*
 * The same for @n pairs, at least two: a paired t-test that expects each pair
 * to differ in proportion to its size, as on a fast host and a slow one. With
 * pairs of one size this equals the ordinary test. If a value is zero or the
 * signs are mixed, the ordinary test is used, and there is no interval.
 */
struct contrast stats_paired(const double *base, const double *arm, size_t n,
			     enum better better, double alpha);

/* The variance that comes of printing @values with as few digits as they have. */
double stats_rounding(const double *values, size_t n);

/* Replaces each of @count values of @p with Holm's adjusted one. */
void stats_holm(double *p, size_t count);

/* The same with Benjamini and Hochberg's, which bounds the share of false findings. */
void stats_fdr(double *p, size_t count);

#endif /* ANALYSIS_STATS_H */
