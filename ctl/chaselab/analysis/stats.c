// SPDX-License-Identifier: GPL-2.0-or-later
#include <gsl/gsl_cdf.h>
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
	struct summary summary = { n, NAN, NAN, false };

	if (n >= 1)
		summary.mean = finite_or_nan(gsl_stats_mean(values, 1, n));
	if (n >= 2)
		summary.stddev = finite_or_nan(
			gsl_stats_sd_m(values, 1, n, summary.mean));
	return summary;
}

static double standard_error(const struct summary *summary)
{
	return summary->stddev / sqrt((double)summary->n);
}

double stats_margin(const struct summary *summary)
{
	if (!(summary->stddev > 0) || summary->untestable)
		return NAN;
	return gsl_cdf_tdist_Qinv(STATS_ALPHA / 2, (double)summary->n - 1) *
	       standard_error(summary);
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

static bool is_accepted(const struct summary *base, const struct summary *arm,
			double ratio)
{
	return p_of_ratio(base, arm, ratio) >= STATS_ALPHA;
}

/*
 * The end of the interval that lies in @direction, 1 or -1. The degrees of
 * freedom depend on the ratio, so there is no closed form.
 */
static double find_bound(const struct summary *base, const struct summary *arm,
			 double direction)
{
	double inside = arm->mean / base->mean, outside = NAN;
	double step =
		hypot(standard_error(arm), inside * standard_error(base)) /
		fabs(base->mean);
	int i;

	/* Starting from a ratio of 1 keeps the interval and p in agreement. */
	if ((1 - inside) * direction > 0) {
		if (is_accepted(base, arm, 1))
			inside = 1;
		else
			outside = 1;
	}
	for (i = 0; isnan(outside) && i < MAX_STEPS; i++) {
		double next = inside + direction * ldexp(step, i);

		if (is_accepted(base, arm, next))
			inside = next;
		else
			outside = next;
	}
	for (i = 0; isfinite(outside) && i < MAX_STEPS; i++) {
		double middle = inside + (outside - inside) / 2;

		if (middle == inside || middle == outside)
			return inside;
		if (is_accepted(base, arm, middle))
			inside = middle;
		else
			outside = middle;
	}
	return NAN;
}

struct contrast stats_contrast(const struct summary *base,
			       const struct summary *arm, enum better better)
{
	struct contrast contrast = { NAN, NAN, NAN, p_of_ratio(base, arm, 1) };
	/* Below zero, a larger mean makes a smaller ratio. */
	double scale = (better == BETTER_HIGHER) == (base->mean > 0) ? 100 :
								       -100;
	double first, second;

	/* Adding 0 turns -0 into 0. */
	contrast.improvement_pct =
		finite_or_nan(scale * (arm->mean - base->mean) / base->mean) +
		0.0;

	/* A baseline that may be zero allows any ratio. */
	if (isnan(contrast.p) || isnan(contrast.improvement_pct) ||
	    fabs(base->mean) <= stats_margin(base))
		return contrast;

	first = scale * (find_bound(base, arm, -1) - 1);
	second = scale * (find_bound(base, arm, 1) - 1);
	if (isfinite(first) && isfinite(second)) {
		contrast.low_pct = MIN(first, second);
		contrast.high_pct = MAX(first, second);
	}
	return contrast;
}
