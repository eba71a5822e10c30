// SPDX-License-Identifier: GPL-2.0-or-later
#include <gsl/gsl_randist.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include "analysis/stats.h"

#include <cmocka.h>

#define TRIALS 1500

#define SUMMARY(...)                               \
	stats_summarize((double[]){ __VA_ARGS__ }, \
			ARRAY_SIZE(((double[]){ __VA_ARGS__ })))

#define assert_near(value, wanted, margin)                             \
	do {                                                           \
		if (!(fabs((value) - (wanted)) <= (margin)))           \
			fail_msg("%.10g is not %.10g", value, wanted); \
	} while (0)

static struct contrast contrast(struct summary base, struct summary arm,
				enum better better)
{
	return stats_contrast(&base, &arm, better);
}

/* With 2 degrees of freedom, p is 1 - t / sqrt(2 + t^2). */
static void welch_matches_closed_form(void **state G_GNUC_UNUSED)
{
	const double t_95 = sqrt(2 * 0.95 * 0.95 / (1 - 0.95 * 0.95));
	struct contrast equal =
		contrast(SUMMARY(9, 11), SUMMARY(12, 14), BETTER_HIGHER);
	/* An exact baseline leaves the arm's own t interval. */
	struct contrast exact = contrast(SUMMARY(10, 10, 10),
					 SUMMARY(11, 12, 13), BETTER_HIGHER);

	assert_near(equal.p, 1 - sqrt(4.5) / sqrt(6.5), 1e-12);
	assert_near(exact.p, 1 - sqrt(12) / sqrt(14), 1e-12);
	assert_near(exact.low_pct, 20 - 10 * t_95 / sqrt(3), 1e-9);
	assert_near(exact.high_pct, 20 + 10 * t_95 / sqrt(3), 1e-9);
}

/* An exact arm leaves the reciprocal of the baseline's t interval. */
static void interval_is_of_the_ratio(void **state G_GNUC_UNUSED)
{
	struct summary base = SUMMARY(9, 10, 11);
	struct contrast got = contrast(base, SUMMARY(450, 450), BETTER_HIGHER);

	assert_near(stats_margin(&base), 4.302652730 / sqrt(3), 1e-8);
	assert_near(got.low_pct, 45000 / (10 + stats_margin(&base)) - 100,
		    1e-6);
	assert_near(got.high_pct, 45000 / (10 - stats_margin(&base)) - 100,
		    1e-6);
}

static void positive_is_better(void **state G_GNUC_UNUSED)
{
	struct contrast time =
		contrast(SUMMARY(99, 101), SUMMARY(79, 81), BETTER_LOWER);
	struct contrast debt =
		contrast(SUMMARY(-99, -101), SUMMARY(-79, -81), BETTER_HIGHER);

	assert_near(time.improvement_pct, 20.0, 1e-9);
	assert_true(time.low_pct > 0 && time.low_pct < 20 &&
		    time.high_pct > 20);
	assert_near(debt.improvement_pct, 20.0, 1e-9);
	assert_near(debt.low_pct, time.low_pct, 1e-9);
}

static void undefined_is_nan(void **state G_GNUC_UNUSED)
{
	struct contrast one =
		contrast(SUMMARY(6824), SUMMARY(7237), BETTER_HIGHER);
	struct contrast flat = contrast(SUMMARY(0.1, 0.1, 0.1),
					SUMMARY(0.7, 0.7, 0.7), BETTER_HIGHER);
	struct contrast zero =
		contrast(SUMMARY(0, 0), SUMMARY(1, 2), BETTER_LOWER);
	struct contrast wide =
		contrast(SUMMARY(1, 3), SUMMARY(50, 51), BETTER_HIGHER);
	struct contrast none = contrast(SUMMARY(1, 2), stats_summarize(NULL, 0),
					BETTER_HIGHER);

	assert_near(one.improvement_pct, 6.0522, 1e-4);
	assert_true(isnan(one.p) && isnan(one.low_pct) &&
		    isnan(SUMMARY(5).stddev));
	assert_true(isnan(flat.p) && isnan(flat.low_pct));
	assert_true(isnan(zero.improvement_pct) && isnan(zero.low_pct) &&
		    zero.p > 0);
	assert_true(wide.p < STATS_ALPHA && isnan(wide.low_pct) &&
		    isnan(wide.high_pct));
	assert_true(isnan(none.improvement_pct) && isnan(none.p));
}

static struct summary draw(gsl_rng *random, size_t n, double mean,
			   double spread)
{
	double values[10];
	size_t i;

	for (i = 0; i < n; i++)
		values[i] = mean * (1 + gsl_ran_gaussian(random, spread));
	return stats_summarize(values, n);
}

struct scene {
	double ratio;
	size_t base_n;
	double base_spread;
	size_t arm_n;
	double arm_spread;
};

static void simulate(gsl_rng *random, const struct scene *scene)
{
	double truth = 100 * (scene->ratio - 1), different = 0, covered = 0;
	int i;

	for (i = 0; i < TRIALS; i++) {
		struct summary base =
			draw(random, scene->base_n, 1000, scene->base_spread);
		struct summary arm = draw(random, scene->arm_n,
					  1000 * scene->ratio,
					  scene->arm_spread);
		struct contrast got =
			stats_contrast(&base, &arm, BETTER_HIGHER);
		bool bounded = !isnan(got.low_pct);

		different += got.p < STATS_ALPHA;
		covered += bounded && got.low_pct <= truth &&
			   truth <= got.high_pct;
		if (bounded)
			assert_true((got.p < STATS_ALPHA) ==
				    (got.low_pct * got.high_pct > 0));
	}
	printf("# ratio %g, n %zu and %zu: %.1f%% different, %.1f%% covered\n",
	       scene->ratio, scene->base_n, scene->arm_n,
	       100 * different / TRIALS, 100 * covered / TRIALS);
	assert_near(covered / TRIALS, 0.95, 0.02);
	if (scene->ratio == 1)
		assert_near(different / TRIALS, 0.05, 0.02);
}

static void simulation_keeps_its_promises(void **state G_GNUC_UNUSED)
{
	static const struct scene scenes[] = {
		{ 1, 5, 0.05, 5, 0.05 },    { 1, 10, 0.02, 4, 0.1 },
		{ 1.06, 3, 0.03, 3, 0.03 }, { 45, 5, 0.2, 5, 0.05 },
		{ 0.02, 5, 0.05, 5, 0.2 },
	};
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	size_t i;

	gsl_rng_set(random, 2012);
	for (i = 0; i < ARRAY_SIZE(scenes); i++)
		simulate(random, &scenes[i]);
	gsl_rng_free(random);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(welch_matches_closed_form),
		cmocka_unit_test(interval_is_of_the_ratio),
		cmocka_unit_test(positive_is_better),
		cmocka_unit_test(undefined_is_nan),
		cmocka_unit_test(simulation_keeps_its_promises),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
