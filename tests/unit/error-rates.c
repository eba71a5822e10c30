// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Simulates comparisons whose truth is known. It prints the tables of
 * Documentation/compare.md, and fails if that page has other figures.
 */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include "analysis/comparison.h"
#include "analysis/sources.h"
#include "util/file.h"

#include <cmocka.h>

#define TRIALS	  2000
#define SEED	  2012
#define NULL_ROWS 20

/* A repeat, about a mean of 1. */
typedef double noise(gsl_rng *random, double spread, unsigned int round);

static double normal(gsl_rng *random, double spread,
		     unsigned int round G_GNUC_UNUSED)
{
	return 1 + gsl_ran_gaussian(random, spread);
}

static double skewed(gsl_rng *random, double spread,
		     unsigned int round G_GNUC_UNUSED)
{
	return 1 - spread + gsl_ran_exponential(random, spread);
}

static double even_modes(gsl_rng *random, double spread, unsigned int round)
{
	return normal(random, spread, round) +
	       (gsl_ran_bernoulli(random, 0.5) ? 0.2 : -0.2);
}

static double rare_mode(gsl_rng *random, double spread, unsigned int round)
{
	return normal(random, spread, round) +
	       (gsl_ran_bernoulli(random, 0.2) ? -0.4 : 0.1);
}

/* The truth is the mean of the other repeats. */
static double outlier(gsl_rng *random, double spread, unsigned int round)
{
	return normal(random, spread, round) * (round ? 1 : 0.1);
}

struct side {
	noise *noise;
	unsigned int n;
	double spread;
};

/* With a @host, every second round runs that many times as fast. */
struct scene {
	const char *name;
	double ratio;
	struct side sides[2];
	double host;
	bool paired;
};

static const struct scene scenes[] = {
	{ "normal, 5%",
	  1,
	  { { normal, 5, 0.05 }, { normal, 5, 0.05 } },
	  0,
	  false },
	{ "normal, 2% and 10%",
	  1,
	  { { normal, 10, 0.02 }, { normal, 4, 0.1 } },
	  0,
	  false },
	{ "normal, 3%",
	  1.06,
	  { { normal, 3, 0.03 }, { normal, 3, 0.03 } },
	  0,
	  false },
	{ "normal, 20% and 5%",
	  45,
	  { { normal, 5, 0.2 }, { normal, 5, 0.05 } },
	  0,
	  false },
	{ "normal, 5% and 20%",
	  0.02,
	  { { normal, 5, 0.05 }, { normal, 5, 0.2 } },
	  0,
	  false },
	{ "both skewed, 10%",
	  1,
	  { { skewed, 5, 0.1 }, { skewed, 5, 0.1 } },
	  0,
	  false },
	{ "arm skewed, 10%",
	  1,
	  { { normal, 5, 0.02 }, { skewed, 5, 0.1 } },
	  0,
	  false },
	{ "bimodal, even",
	  1,
	  { { normal, 5, 0.02 }, { even_modes, 5, 0.02 } },
	  0,
	  false },
	{ "bimodal, 4 to 1",
	  1,
	  { { normal, 5, 0.02 }, { rare_mode, 5, 0.02 } },
	  0,
	  false },
	{ "bimodal, 4 to 1",
	  1,
	  { { normal, 15, 0.02 }, { rare_mode, 15, 0.02 } },
	  0,
	  false },
	{ "one outlier",
	  1.2,
	  { { normal, 5, 0.02 }, { outlier, 5, 0.02 } },
	  0,
	  false },
	{ "hosts 2 to 1, unpaired",
	  1.05,
	  { { normal, 6, 0.02 }, { normal, 6, 0.02 } },
	  2,
	  false },
	{ "hosts 2 to 1, paired",
	  1.05,
	  { { normal, 6, 0.02 }, { normal, 6, 0.02 } },
	  2,
	  true },
	{ "hosts 2 to 1, paired",
	  1,
	  { { normal, 6, 0.02 }, { normal, 6, 0.02 } },
	  2,
	  true },
	{ "hosts 10 to 1, paired",
	  1,
	  { { normal, 6, 0.02 }, { normal, 6, 0.02 } },
	  10,
	  true },
};

static void add_case(struct dataset *dataset, gsl_rng *random,
		     const struct scene *scene)
{
	const struct metric metric = { .name = "rate",
				       .unit = "",
				       .headline = true };
	g_autofree char *name = g_strdup_printf("%u", dataset->rows->len);
	unsigned int arm, round;
	struct row *row;

	for (arm = 0; arm < 2; arm++) {
		const struct side *side = &scene->sides[arm];
		struct group *group = dataset_place(
			dataset, name, arm ? "arm" : "base", &row, NULL);

		group->paired = scene->paired;
		for (round = 0; round < side->n; round++) {
			double level =
				(arm ? scene->ratio : 1) *
				(scene->host && round % 2 ? scene->host : 1);

			row_add_value(row, group, &metric,
				      level * side->noise(random, side->spread,
							  round),
				      (struct origin){ round, 0 }, NULL);
		}
	}
}

static struct dataset *draw(gsl_rng *random, const struct scene *scene,
			    unsigned int cases)
{
	struct dataset *dataset = dataset_new("simulated");

	while (cases--)
		add_case(dataset, random, scene);
	dataset_check(dataset);
	return dataset;
}

static double pct(unsigned int count)
{
	return 100.0 * count / TRIALS;
}

/* Prints @line, which it takes over, and returns whether the manual has it. */
static bool is_documented(char *line)
{
	g_autofree char *manual = file_text("Documentation/compare.md", NULL);
	bool found = strstr(manual, line);

	printf("# %s\n", line);
	g_free(line);
	return found;
}

static bool simulate(gsl_rng *random, const struct scene *scene)
{
	unsigned int different = 0, missed = 0, warned = 0, silent = 0, i;
	double truth = 100 * (scene->ratio - 1);

	gsl_rng_set(random, SEED);
	for (i = 0; i < TRIALS; i++) {
		g_autoptr(dataset_t) dataset = draw(random, scene, 1);
		struct contrast got =
			comparison_of(dataset->rows->pdata[0], "rate", 1)
				.contrast;
		bool misses = truth < got.low_pct || truth > got.high_pct;
		bool warns = json_count(dataset->warnings, "");

		different += got.p < STATS_ALPHA;
		missed += misses;
		warned += warns;
		silent += misses && !warns;
		if (!isnan(got.low_pct))
			assert_true((got.p < STATS_ALPHA) ==
				    (got.low_pct * got.high_pct > 0));
	}
	if (scene->sides[1].noise == normal &&
	    (!scene->host || scene->paired)) {
		assert_in_range(missed, 0.03 * TRIALS, 0.07 * TRIALS);
		assert_true(pct(warned) < 10);
	}
	if (scene->sides[1].noise == outlier)
		assert_true(pct(warned) > 99);
	return is_documented(g_strdup_printf(
		"| %s | %u, %u | %g | %.1f%% | %.1f%% | %.1f%% | %.1f%% |",
		scene->name, scene->sides[0].n, scene->sides[1].n, scene->ratio,
		pct(different), pct(missed), pct(warned), pct(silent)));
}

static void one_row_errs_as_the_manual_says(void **state)
{
	bool documented = true;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(scenes); i++)
		documented &= simulate(*state, &scenes[i]);
	assert_true(documented);
}

static void holm_guards_a_table_of_null_rows(void **state)
{
	unsigned int alone = 0, adjusted = 0, warned = 0, i;

	gsl_rng_set(*state, SEED);
	for (i = 0; i < TRIALS; i++) {
		g_autoptr(dataset_t) dataset =
			draw(*state, &scenes[0], NULL_ROWS);
		double p = 1, p_adjusted = 1;
		const struct row *row;

		for_each_item(row, dataset->rows) {
			struct comparison got = comparison_of(row, "rate", 1);

			p = fmin(p, got.contrast.p);
			p_adjusted = fmin(p_adjusted, got.p_adjusted);
		}
		alone += p < STATS_ALPHA;
		adjusted += p_adjusted < STATS_ALPHA;
		warned += json_count(dataset->warnings, "") > 0;
	}
	assert_true(pct(adjusted) < 6);
	assert_true(is_documented(
		g_strdup_printf("| %d | %.1f%% | %.1f%% | %.1f%% |", NULL_ROWS,
				pct(alone), pct(adjusted), pct(warned))));
}

int main(void)
{
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(one_row_errs_as_the_manual_says,
					  random),
		cmocka_unit_test_prestate(holm_guards_a_table_of_null_rows,
					  random),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	gsl_rng_free(random);
	return failed;
}
