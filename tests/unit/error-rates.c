// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Simulates comparisons whose truth is known. It prints the tables of
 * Documentation/method.md, and fails if that page has other figures.
 */
#include <setjmp.h>
#include <stdint.h>

#include "compare/analysis/sources.h"
#include "unit/support/simulation.h"

#include <cmocka.h>

#define TRIALS	  2000
#define NULL_ROWS 20

static double pct(unsigned int count)
{
	return 100.0 * count / TRIALS;
}

static double rare_mode(gsl_rng *dice, double spread)
{
	return noise_normal(dice, spread) +
	       (gsl_ran_bernoulli(dice, 0.2) ? -0.4 : 0.1);
}

/* How often the arm is called different from the baseline, in the right direction. */
static double differs_pct(gsl_rng *dice, noise_fn *noise, double spread,
			  unsigned int repeats, double ratio)
{
	struct simulation run = { dice, noise, spread,
				  .repeats = { 0, repeats } };
	unsigned int count = 0;

	gsl_rng_set(dice, SIMULATION_SEED);
	for (int i = 0; i < TRIALS; i++) {
		struct judgement row = simulation_run(&run, ratio);

		count += ratio == 1 ?
				 verdict_differs(row.verdict) :
				 row.verdict == (ratio > 1 ? VERDICT_BETTER :
							     VERDICT_WORSE);
		assert_false(row.test.kind == TEST_LOG && row.ci.low <= -100);
		if (verdict_differs(row.verdict) && !isnan(row.ci.low))
			assert_true(row.ci.low * row.ci.high > 0);
	}
	return pct(count);
}

static void like_arms_agree_and_a_tenfold_change_is_found(void **state)
{
	static const struct {
		const char *name;
		noise_fn *noise;
		double spread;
	} scenes[] = {
		{ "normal", noise_normal, 0.05 },
		{ "normal", noise_normal, 0.2 },
		{ "skewed", noise_skewed, 0.5 },
		{ "log-normal", noise_lognormal, 0.2 },
		{ "log-normal", noise_lognormal, 0.5 },
	};
	bool documented = true;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		for (unsigned int n = 3; n <= 5; n += 2) {
			double alarms = differs_pct(*state, scenes[i].noise,
						    scenes[i].spread, n, 1);
			double gain = differs_pct(*state, scenes[i].noise,
						  scenes[i].spread, n, 10);
			double loss = differs_pct(*state, scenes[i].noise,
						  scenes[i].spread, n, 0.1);

			documented &= simulation_is_documented(g_strdup_printf(
				"| %s, %g%% | %u | %.1f%% | %.1f%% |",
				scenes[i].name, 100 * scenes[i].spread, n,
				alarms, fmin(gain, loss)));
			assert_true(alarms < 6 && gain > 90 && loss > 90);
		}
	}
	assert_true(documented);
}

/* In a scene with a @host, every second round runs that many times as fast. */
struct scene {
	const char *name;
	double ratio;
	noise_fn *arm;
	unsigned int repeats;
	double host;
	bool paired;
};

static struct dataset *draw(gsl_rng *dice, const struct scene *scene,
			    unsigned int rows)
{
	struct dataset *dataset = dataset_new("simulated", NULL);

	for (unsigned int i = 0; i < rows * scene->repeats; i++) {
		double host = i % 2 ? scene->host : 1;
		unsigned int row = i / scene->repeats;

		simulation_add(dataset, row, 0,
			       host * noise_normal(dice, 0.02));
		simulation_add(dataset, row, 1,
			       host * scene->ratio * scene->arm(dice, 0.02))
			->paired = scene->paired;
	}
	assert_true(dataset_finish(dataset, NULL));
	return dataset;
}

static struct judgement row_at(const struct dataset *dataset, unsigned int row)
{
	const struct cell_data *cell = dataset_cell(dataset, 2 * row + 1);

	return judgement_of(cell, cell->row->measures->pdata[0]);
}

static bool simulate(gsl_rng *dice, const struct scene *scene)
{
	unsigned int different = 0, missed = 0, warned = 0;
	double truth = 100 * (scene->ratio - 1);

	gsl_rng_set(dice, SIMULATION_SEED);
	for (int i = 0; i < TRIALS; i++) {
		g_autoptr(dataset_t) dataset = draw(dice, scene, 1);
		struct judgement row = row_at(dataset, 0);

		different += verdict_differs(row.verdict);
		missed += truth < row.ci.low || truth > row.ci.high;
		warned += dataset->warnings->len > 0;
	}
	if (scene->arm == noise_normal && (scene->host == 1 || scene->paired)) {
		assert_in_range(missed, 0.03 * TRIALS, 0.07 * TRIALS);
		assert_true(pct(warned) < 10);
	}
	return simulation_is_documented(
		g_strdup_printf("| %s | %u | %g | %.1f%% | %.1f%% | %.1f%% |",
				scene->name, scene->repeats, scene->ratio,
				pct(different), pct(missed), pct(warned)));
}

static void intervals_hold_as_the_manual_says(void **state)
{
	static const struct scene scenes[] = {
		{ "normal", 1.05, noise_normal, 5, 1, false },
		{ "normal", 45, noise_normal, 5, 1, false },
		{ "a slow mode, 1 in 5", 1, rare_mode, 5, 1, false },
		{ "a slow mode, 1 in 5", 1, rare_mode, 15, 1, false },
		{ "hosts 2 to 1, unpaired", 1.05, noise_normal, 6, 2, false },
		{ "hosts 2 to 1, paired", 1.05, noise_normal, 6, 2, true },
		{ "hosts 10 to 1, paired", 1, noise_normal, 6, 10, true },
	};
	bool documented = true;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
		documented &= simulate(*state, &scenes[i]);
	assert_true(documented);
}

static void holm_guards_a_table_of_null_rows(void **state)
{
	const struct scene scene = { "", 1, noise_normal, 5, 1, false };
	unsigned int alone = 0, adjusted = 0, counts[VERDICTS];

	gsl_rng_set(*state, SIMULATION_SEED);
	for (int i = 0; i < TRIALS; i++) {
		g_autoptr(dataset_t) dataset = draw(*state, &scene, NULL_ROWS);
		double p = 1;

		for (unsigned int row = 0; row < NULL_ROWS; row++)
			p = fmin(p, row_at(dataset, row).p);
		alone += p < STATS_ALPHA;
		adjusted += verdict_differs(dataset_verdict(dataset, counts));
	}
	assert_true(pct(adjusted) < 6);
	assert_true(simulation_is_documented(
		g_strdup_printf("| %d | %.1f%% | %.1f%% |", NULL_ROWS,
				pct(alone), pct(adjusted))));
}

/* Returns whether it is documented. */
static bool try_gate(gsl_rng *dice, struct looks repeats, double spread,
		     double loss_pct)
{
	struct simulation run = { dice, noise_normal, spread, repeats,
				  .gate_pct = &(double){ 5 } };
	unsigned int counts[GATE_FAILED + 1] = {}, rounds = 0;

	gsl_rng_set(dice, SIMULATION_SEED);
	for (int i = 0; i < TRIALS; i++) {
		struct judgement row = simulation_run(&run, 1 - loss_pct / 100);

		assert_true(row.gate != GATE_FAILED ||
			    row.verdict == VERDICT_WORSE);
		counts[row.gate]++;
		rounds += run.rounds;
	}
	if (loss_pct >= 5)
		assert_true(pct(counts[GATE_PASSED]) < 5);
	if (loss_pct <= 5)
		assert_true(pct(counts[GATE_FAILED]) < 5);
	if (loss_pct == 0 && repeats.least && spread <= 0.02)
		assert_true(pct(counts[GATE_PASSED]) > 95);
	return simulation_is_documented(g_strdup_printf(
		"| %g%% | %g%% | %s%llu | %.1f%% | %.1f%% | %.1f%% | %.1f |",
		loss_pct, 100 * spread, repeats.least ? "3.." : "",
		repeats.most, pct(counts[GATE_PASSED]),
		pct(counts[GATE_FAILED]), pct(counts[GATE_UNSURE]),
		(double)rounds / TRIALS));
}

static void the_gate_passes_like_arms_and_no_regression(void **state)
{
	const struct looks range = { GATE_LEAST_REPEATS, GATE_MOST_REPEATS };
	bool documented = try_gate(*state, range, 0.02, 0);

	documented &= try_gate(*state, range, 0.02, 5);
	documented &= try_gate(*state, range, 0.02, 10);
	documented &= try_gate(*state, range, 0.2, 5);
	documented &= try_gate(*state, (struct looks){ 0, 3 }, 0.02, 5);
	documented &= try_gate(*state, (struct looks){ 0, 5 }, 0.02, 5);
	assert_true(documented);
}

#define TEST(name) cmocka_unit_test_prestate(name, dice)

int main(void)
{
	gsl_rng *dice = gsl_rng_alloc(gsl_rng_mt19937);
	const struct CMUnitTest tests[] = {
		TEST(like_arms_agree_and_a_tenfold_change_is_found),
		TEST(intervals_hold_as_the_manual_says),
		TEST(holm_guards_a_table_of_null_rows),
		TEST(the_gate_passes_like_arms_and_no_regression),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	gsl_rng_free(dice);
	return failed;
}
