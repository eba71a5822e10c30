// SPDX-License-Identifier: GPL-2.0-or-later
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/stats.h"

/* Enough to take a double from any start to its last bit, or to infinity. */
#define MAX_STEPS 2200

static double finite_or_nan(double value)
{
	return isfinite(value) ? value : NAN;
}

struct summary stats_summarize(const double *values, size_t n)
{
	g_autofree double *copy = g_memdup2(values, n * sizeof(*values));
	struct summary summary = { n, NAN, NAN, NAN, false };

	if (n >= 1) {
		summary.mean = finite_or_nan(gsl_stats_mean(values, 1, n));
		summary.median = finite_or_nan(gsl_stats_median(copy, 1, n));
	}
	if (n >= 2)
		summary.stddev = finite_or_nan(
			gsl_stats_sd_m(values, 1, n, summary.mean));
	return summary;
}

static double standard_error(const struct summary *summary)
{
	return summary->stddev / sqrt((double)summary->n);
}

static double margin_at(const struct summary *summary, double alpha)
{
	if (!(summary->stddev > 0) || summary->untestable)
		return NAN;
	return gsl_cdf_tdist_Qinv(alpha / 2, (double)summary->n - 1) *
	       standard_error(summary);
}

double stats_margin(const struct summary *summary)
{
	return margin_at(summary, STATS_ALPHA);
}

/* Welch's two-sided p for "the arm's mean is @ratio times the baseline's". */
static double p_of_ratio(const struct summary *base, const struct summary *arm,
			 double ratio)
{
	double arm_error = standard_error(arm);
	double error = hypot(arm_error, ratio * standard_error(base));
	double t = fabs(arm->mean - ratio * base->mean) / error;
	double share = pow(arm_error / error, 2);
	double freedom = 1 / (pow(share, 2) / ((double)arm->n - 1) +
			      pow(1 - share, 2) / ((double)base->n - 1));

	if (!isfinite(t) || !isfinite(freedom) || base->untestable ||
	    arm->untestable)
		return NAN;
	return 2 * gsl_cdf_tdist_Q(t, freedom);
}

/*
 * The end of the interval that lies in @direction, 1 or -1. The degrees of
 * freedom depend on the ratio, so there is no closed form.
 */
static double find_bound(const struct summary *base, const struct summary *arm,
			 double direction, double alpha)
{
	double inside = arm->mean / base->mean, outside = NAN;
	double step =
		hypot(standard_error(arm), inside * standard_error(base)) /
		fabs(base->mean);
	int i;

	/* Starting from a ratio of 1 keeps the interval and p in agreement. */
	if ((1 - inside) * direction > 0) {
		if (p_of_ratio(base, arm, 1) >= alpha)
			inside = 1;
		else
			outside = 1;
	}
	for (i = 0; isnan(outside) && i < MAX_STEPS; i++) {
		double next = inside + direction * ldexp(step, i);

		if (p_of_ratio(base, arm, next) >= alpha)
			inside = next;
		else
			outside = next;
	}
	for (i = 0; isfinite(outside) && i < MAX_STEPS; i++) {
		double middle = inside + (outside - inside) / 2;

		if (middle == inside || middle == outside)
			return inside;
		if (p_of_ratio(base, arm, middle) >= alpha)
			inside = middle;
		else
			outside = middle;
	}
	return NAN;
}

/* @low and @high bound the ratio of the means. */
static struct contrast in_percent(double base, double arm, enum better better,
				  double low, double high, double p)
{
	/* Below zero, a larger mean makes a smaller ratio. */
	double scale = (better == BETTER_HIGHER) == (base > 0) ? 100 : -100;
	double first = scale * (low - 1), second = scale * (high - 1);
	/* Adding 0 turns -0 into 0. */
	double pct = finite_or_nan(scale * (arm - base) / base) + 0.0;

	if (!isfinite(first) || !isfinite(second))
		return (struct contrast){ pct, NAN, NAN, p };
	return (struct contrast){ pct, MIN(first, second), MAX(first, second),
				  p };
}

struct contrast stats_contrast(const struct summary *base,
			       const struct summary *arm, enum better better,
			       double alpha)
{
	double p = p_of_ratio(base, arm, 1), low = NAN, high = NAN;

	/* A baseline that may be zero allows any ratio. */
	if (!isnan(p) && isfinite(arm->mean / base->mean) &&
	    !(fabs(base->mean) <= margin_at(base, alpha))) {
		low = find_bound(base, arm, -1, alpha);
		high = find_bound(base, arm, 1, alpha);
	}
	return in_percent(base->mean, arm->mean, better, low, high, p);
}

double stats_rounding(const double *values, size_t n)
{
	double step = 1;
	size_t i;

	for (i = 0; i < n; i++)
		while (fabs(remainder(values[i], step)) >
		       1e-9 * fabs(values[i]))
			step /= 10;
	return step * step / 12;
}

static bool have_one_sign(const double *base, const double *arm, size_t n)
{
	double sign = copysign(1, base[0]);
	size_t i;

	for (i = 0; i < n; i++)
		if (!(sign * base[i] > 0 && sign * arm[i] > 0))
			return false;
	return true;
}

/*
 * A pair's weight is its share of the sum of all values. Its residual is what
 * its difference has beyond that share of all differences. A heavy pair draws
 * the fit to itself, so its residual counts for more (the HC2 estimator), and
 * the degrees of freedom come from Kish's effective number of pairs.
 */
struct contrast stats_paired(const double *base, const double *arm, size_t n,
			     enum better better, double alpha)
{
	struct summary before = stats_summarize(base, n),
		       after = stats_summarize(arm, n);
	double b = before.mean, a = after.mean, count = (double)n;
	double squares = 0, weights = 0, low = NAN, high = NAN, p = NAN;
	bool scaled = have_one_sign(base, arm, n);
	double rounding, error, freedom, t, margin;
	size_t i;

	for (i = 0; i < n; i++) {
		double weight =
			(scaled ? (arm[i] + base[i]) / (a + b) : 1) / count;
		double residual =
			scaled ? 2 * (arm[i] * b - base[i] * a) / (a + b) :
				 arm[i] - base[i] - (a - b);

		squares += pow(residual, 2) / (1 - weight);
		weights += pow(weight, 2);
	}
	/* Values with few digits can agree exactly, by chance. */
	rounding = stats_rounding(base, n) + stats_rounding(arm, n);
	error = sqrt(fmax(squares, count * rounding)) / count;
	freedom = fmax(1 / weights - 1, 1);
	t = fabs(a - b) / error;

	if (isfinite(error) && isfinite(t) &&
	    (before.stddev > 0 || after.stddev > 0))
		p = 2 * gsl_cdf_tdist_Q(t, freedom);
	margin = gsl_cdf_tdist_Qinv(alpha / 2, freedom) * error / 2;
	if (scaled && !isnan(p) && margin < fabs(b)) {
		low = (fabs(a) - margin) / (fabs(b) + margin);
		high = (fabs(a) + margin) / (fabs(b) - margin);
	}
	return in_percent(b, a, better, low, high, p);
}

void stats_holm(double *p, size_t count)
{
	g_autofree size_t *order = g_new(size_t, count);
	double adjusted = 0;
	size_t i;

	gsl_sort_index(order, p, 1, count);
	for (i = 0; i < count; i++) {
		adjusted = fmax(adjusted, (double)(count - i) * p[order[i]]);
		p[order[i]] = fmin(adjusted, 1);
	}
}

void stats_fdr(double *p, size_t count)
{
	g_autofree size_t *order = g_new(size_t, count);
	double adjusted = 1;
	size_t i;

	gsl_sort_index(order, p, 1, count);
	for (i = count; i--;) {
		adjusted = fmin(adjusted,
				p[order[i]] * (double)count / (double)(i + 1));
		p[order[i]] = adjusted;
	}
}
