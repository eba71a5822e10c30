// SPDX-License-Identifier: GPL-2.0-or-later
/* Seeded simulations of repeating until decided, and of bisecting, for method.md. */
#include <setjmp.h>
#include <stdint.h>

#include "bisect/search.h"
#include "unit/support/simulation.h"

#include <cmocka.h>

#define EXPERIMENTS 5000
#define BISECTIONS  400
#define COMMITS	    1024
#define SPREAD	    0.05
/* Two standard deviations. */
#define STEP (1 + 2 * SPREAD)

static double with_outliers(gsl_rng *dice, double spread)
{
	return noise_normal(dice,
			    spread * (gsl_ran_bernoulli(dice, 0.02) ? 10 : 1));
}

static bool check_verdicts(gsl_rng *dice, const char *name, noise_fn *noise)
{
	struct simulation run = { dice, noise, SPREAD, .repeats = { 3, 20 } };
	double alarms = 0, found = 0, rounds = 0;

	gsl_rng_set(dice, SIMULATION_SEED);
	for (int i = 0; i < EXPERIMENTS; i++) {
		alarms += verdict_differs(simulation_run(&run, 1).verdict);
		found += simulation_run(&run, STEP).verdict == VERDICT_BETTER;
		rounds += run.rounds;
	}
	assert_true(alarms < 0.055 * EXPERIMENTS &&
		    found > 0.99 * EXPERIMENTS && rounds <= 9.0 * EXPERIMENTS);
	return simulation_is_documented(g_strdup_printf(
		"| %s | %.1f%% | %.1f%% | %.1f |", name,
		100 * alarms / EXPERIMENTS, 100 * found / EXPERIMENTS,
		rounds / EXPERIMENTS));
}

static void verdicts_are_seldom_false_and_soon_reached(void **state)
{
	bool documented = check_verdicts(*state, "normal", noise_normal);

	assert_true(check_verdicts(*state, "skewed", noise_skewed) &&
		    documented);
}

struct hunt {
	struct simulation run;
	struct search *search;
	unsigned int culprit;
	unsigned int runs;
};

static double level(const struct hunt *hunt, unsigned int commit)
{
	return commit >= hunt->culprit ? STEP : 1;
}

static bool once(void *data, unsigned int commit)
{
	struct hunt *hunt = data;

	hunt->runs++;
	search_add(hunt->search, commit,
		   level(hunt, commit) *
			   hunt->run.noise(hunt->run.dice, SPREAD));
	return true;
}

static bool compare(struct hunt *hunt, unsigned int old, unsigned int new,
		    u64 most)
{
	struct simulation *run = &hunt->run;
	struct judgement row;

	run->repeats = (struct looks){ SEARCH_LEAST, most };
	row = simulation_run(run, level(hunt, new) / level(hunt, old));
	hunt->runs += 2 * run->rounds;
	for (unsigned int i = 0; i < run->rounds; i++) {
		search_add(hunt->search, old,
			   level(hunt, old) * run->values[0][i]);
		search_add(hunt->search, new,
			   level(hunt, old) * run->values[1][i]);
	}
	return verdict_differs(row.verdict);
}

static bool afresh(void *data, unsigned int parent, unsigned int commit,
		   bool *differ)
{
	*differ = compare(data, parent, commit, SEARCH_CHECK_MOST);
	return true;
}

/* Returns the commit that it names, or 0. */
static unsigned int bisect(struct hunt *hunt)
{
	const struct probe probe = { once, afresh, hunt };
	g_autoptr(GArray) left = NULL;
	bool found = false;

	hunt->search = search_new(COMMITS + 1);
	for (unsigned int i = 1; i <= COMMITS; i++)
		search_link(hunt->search, i, i - 1);
	if (compare(hunt, 0, COMMITS, SEARCH_END_MOST))
		left = search_run(hunt->search, &probe, &found);
	search_free(hunt->search);
	return found ? g_array_index(left, unsigned int, 0) : 0;
}

static bool check_bisections(gsl_rng *dice, const char *name, noise_fn *noise,
			     double least_right, double most_runs)
{
	struct hunt hunt = { .run = { dice, noise, .spread = SPREAD } };
	double right = 0, wrong = 0;
	bool documented;

	gsl_rng_set(dice, SIMULATION_SEED);
	for (int i = 0; i < BISECTIONS; i++) {
		unsigned int named;

		hunt.culprit = 1 + gsl_rng_uniform_int(dice, COMMITS);
		named = bisect(&hunt);
		right += named == hunt.culprit;
		wrong += named && named != hunt.culprit;
	}
	documented = simulation_is_documented(g_strdup_printf(
		"| %s | %.1f%% | %.1f%% | %.1f |", name,
		100 * right / BISECTIONS, 100 * wrong / BISECTIONS,
		(double)hunt.runs / BISECTIONS));
	assert_true(right >= least_right * BISECTIONS &&
		    wrong <= 0.01 * BISECTIONS &&
		    hunt.runs <= most_runs * BISECTIONS);
	return documented;
}

static void a_bisection_finds_a_small_step(void **state)
{
	bool documented =
		check_bisections(*state, "normal", noise_normal, 0.97, 70);

	assert_true(check_bisections(*state,
				     "one run in 50 with ten times the noise",
				     with_outliers, 0.8, 75) &&
		    documented);
}

int main(void)
{
	gsl_rng *dice = gsl_rng_alloc(gsl_rng_mt19937);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(
			verdicts_are_seldom_false_and_soon_reached, dice),
		cmocka_unit_test_prestate(a_bisection_finds_a_small_step, dice),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	gsl_rng_free(dice);
	return failed;
}
