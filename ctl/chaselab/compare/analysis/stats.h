/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The statistics of a comparison. Whatever is undefined is NAN. */
#ifndef ANALYSIS_STATS_H
#define ANALYSIS_STATS_H

#include <stdbool.h>
#include <stddef.h>

#define STATS_ALPHA 0.05

struct summary {
	size_t n;
	double mean;
	double median;
	double stddev; /* of the sample, so with n - 1 */
	double error; /* of the mean */
	double least;
	double most;
};

struct summary stats_summarize(const double *values, size_t n);

/* Half the width of the 95% interval of the mean. */
double stats_margin(const struct summary *summary);

enum test_kind {
	TEST_LOG, /* of the logarithm of the ratio of the means */
	TEST_WELCH, /* of their difference, where a value is 0 or less */
	TEST_PAIRED, /* the same for pairs */
};

/* What p-values and intervals come from. All but TEST_WELCH have one @error. */
struct test {
	enum test_kind kind;
	struct summary base;
	struct summary arm;
	double error;
	double freedom;
};

/* For two independent samples. */
struct test stats_test(struct summary base, struct summary arm);

/*
 * For @n pairs, at least two. It expects each pair to differ in proportion to its
 * size, as on a fast host and a slow one.
 */
struct test stats_test_pairs(const double *base, const double *arm, size_t n);

/* The two-sided p for "the arm's mean is @ratio times the baseline's". */
double stats_p(const struct test *test, double ratio);

struct interval {
	double low;
	double high;
};

/* The ratios whose p is at least @alpha. A baseline that may be 0 allows any. */
struct interval stats_ratios(const struct test *test, double alpha);

/* About how many repeats would most likely bring that p under @alpha. */
double stats_repeats_needed(const struct test *test, double ratio,
			    double alpha);

/* The variance that comes of printing @values with as few digits as they have. */
double stats_rounding(const double *values, size_t n);

/* Replaces each of @count values of @p with Holm's adjusted one. */
void stats_holm(double *p, size_t count);

/* The same with Benjamini and Hochberg's, which bounds the share of false findings. */
void stats_fdr(double *p, size_t count);

#endif /* ANALYSIS_STATS_H */
