// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include "analysis/shape.h"
#include "analysis/stats.h"

#include <cmocka.h>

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
	return stats_contrast(&base, &arm, better, STATS_ALPHA);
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

#define PAIRED(base, arm) \
	stats_paired(base, arm, ARRAY_SIZE(base), BETTER_HIGHER, STATS_ALPHA)

static void pairs_of_one_size_get_the_ordinary_test(void **state G_GNUC_UNUSED)
{
	static const double base[] = { 99, 98, 97 }, arm[] = { 101, 102, 103 };
	static const double none[] = { 0, 0, 0 }, some[] = { 2, 4, 6 };
	/* The differences are 2, 4 and 6, so t^2 is 12. */
	const double p = 1 - sqrt(12) / sqrt(14);

	assert_near(PAIRED(base, arm).p, p, 1e-12);
	assert_near(PAIRED(base, arm).improvement_pct, 400.0 / 98, 1e-9);
	assert_near(PAIRED(none, some).p, p, 1e-12);
	assert_true(isnan(PAIRED(none, some).low_pct));
}

static void pairs_bear_unequal_hosts(void **state G_GNUC_UNUSED)
{
	static const double base[] = { 100, 5000, 101, 5030, 99, 4980 };
	static const double arm[] = { 105, 5255, 106.2, 5275, 103.9, 5230 };
	static const double low[] = { 0, 1, 2 }, high[] = { 1, 2, 3 };
	static const double flat[] = { 7, 7, 7 }, twice[] = { 2, 4, 6 };
	struct contrast got = PAIRED(base, arm);

	assert_true(got.p < 0.001 && got.low_pct > 4.5 && got.high_pct < 5.5);
	assert_near(PAIRED(arm, base).p, got.p, 1e-12);
	/* Small whole numbers that agree exactly are no proof. */
	assert_true(PAIRED(high, twice).p > 0.01 && PAIRED(low, high).p > 0.05);
	assert_true(isnan(PAIRED(flat, flat).p));
}

static void holm_steps_down(void **state G_GNUC_UNUSED)
{
	double p[] = { 0.04, 0.005, 0.6, 0.03, 0.7 };
	static const double wanted[] = { 0.12, 0.025, 1, 0.12, 1 };
	size_t i;

	stats_holm(p, ARRAY_SIZE(p));
	for (i = 0; i < ARRAY_SIZE(p); i++)
		assert_near(p[i], wanted[i], 1e-12);
	assert_near(SUMMARY(9, 1, 4, 2).median, 3.0, 0);
}

#define assert_shape(at, below, above, ...)                              \
	do {                                                             \
		const double sorted[] = { __VA_ARGS__ };                 \
		struct shape got = shape_of(sorted, ARRAY_SIZE(sorted)); \
                                                                         \
		assert_int_equal(got.split, at);                         \
		assert_int_equal(got.first, below);                      \
		assert_int_equal(ARRAY_SIZE(sorted) - got.end, above);   \
	} while (0)

static void outliers_and_groups_are_found(void **state G_GNUC_UNUSED)
{
	assert_shape(0, 1, 0, 12, 119, 120, 121, 122);
	assert_shape(0, 0, 1, 0.0099, 0.01, 0.0101, 0.0102, 0.013);
	assert_shape(0, 1, 1, 12, 119, 120, 121, 400);
	assert_shape(0, 0, 2, 98, 99, 100, 100, 101, 102, 200, 900);
	assert_shape(0, 1, 0, 0, 7920, 8000, 8080);
	assert_shape(2, 0, 0, 79, 81, 119, 120, 121);
	assert_shape(3, 0, 0, -121, -120, -119, -81, -80, -79);
	/* Plain noise, a drift, too few digits, too small a step, no spread. */
	assert_shape(0, 0, 0, 98, 99, 100, 101, 104);
	assert_shape(0, 0, 0, 10, 20, 30, 40, 50, 60, 70, 80);
	assert_shape(0, 0, 0, 1.0, 1.0, 1.0, 1.0, 1.1, 1.1, 1.1, 1.1);
	assert_shape(0, 0, 0, 1000, 1000.01, 1000.02, 1000.03, 1005);
	assert_shape(0, 0, 0, 0, 0, 0, 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(welch_matches_closed_form),
		cmocka_unit_test(interval_is_of_the_ratio),
		cmocka_unit_test(positive_is_better),
		cmocka_unit_test(undefined_is_nan),
		cmocka_unit_test(pairs_of_one_size_get_the_ordinary_test),
		cmocka_unit_test(pairs_bear_unequal_hosts),
		cmocka_unit_test(holm_steps_down),
		cmocka_unit_test(outliers_and_groups_are_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
