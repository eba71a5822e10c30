// SPDX-License-Identifier: GPL-2.0-or-later
/* Seeded simulations of repeating until decided, and of bisecting. They print their figures. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include "analysis/verdict.h"
#include "bisect/search.h"

#include <cmocka.h>

#define SEED	    2012
#define EXPERIMENTS 20000
#define BISECTIONS  400
#define COMMITS	    1024
#define SPREAD	    0.05

static gsl_rng *dice;

/* These have a mean of 0, and but for the last a standard deviation of 1. */
static double normal(void)
{
	return gsl_ran_ugaussian(dice);
}

static double skewed(void)
{
	return gsl_ran_exponential(dice, 1) - 1;
}

static double with_outliers(void)
{
	return normal() * (gsl_ran_bernoulli(dice, 0.02) ? 10 : 1);
}

struct sides {
	double values[2][20];
	unsigned int rounds;
};

/* As repeats = 3..@most does. The @effect is in standard deviations. */
static enum verdict decide(struct sides *sides, u64 most, double (*noise)(void),
			   double effect)
{
	const struct looks looks = { 3, most, VERDICT_MARGIN_PCT };
	double alpha = looks_alpha(&looks);
	enum verdict verdict = VERDICT_UNDECIDED;

	for (sides->rounds = 0; !verdict && sides->rounds < looks.most;) {
		struct summary base, arm;
		struct contrast contrast;

		sides->values[0][sides->rounds] = 1 + SPREAD * noise();
		sides->values[1][sides->rounds++] =
			1 + SPREAD * (effect + noise());
		if (!looks_include(&looks, sides->rounds))
			continue;
		base = stats_summarize(sides->values[0], sides->rounds);
		arm = stats_summarize(sides->values[1], sides->rounds);
		contrast = stats_contrast(&base, &arm, BETTER_HIGHER, alpha);
		verdict = verdict_of(&contrast, arm.mean > base.mean, alpha,
				     looks.margin_pct);
	}
	return verdict;
}

static void check_verdicts(const char *name, double (*noise)(void))
{
	double alarms = 0, found = 0, rounds = 0;
	struct sides sides;
	int i;

	gsl_rng_set(dice, SEED);
	for (i = 0; i < EXPERIMENTS; i++) {
		enum verdict verdict = decide(&sides, 20, noise, 0);

		alarms += verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
		found += decide(&sides, 20, noise, 2) == VERDICT_BETTER;
		rounds += sides.rounds;
	}
	print_message("| %s | %.1f%% | %.1f%% | %.1f |\n", name,
		      100 * alarms / EXPERIMENTS, 100 * found / EXPERIMENTS,
		      rounds / EXPERIMENTS);
	assert_true(alarms < 0.055 * EXPERIMENTS &&
		    found > 0.99 * EXPERIMENTS && rounds <= 8.0 * EXPERIMENTS);
}

static void
verdicts_are_seldom_false_and_soon_reached(void **state G_GNUC_UNUSED)
{
	check_verdicts("normal", normal);
	check_verdicts("skewed", skewed);
}

struct hunt {
	struct search *search;
	double (*noise)(void);
	unsigned int culprit;
	unsigned int runs;
};

static bool once(void *data, unsigned int commit)
{
	struct hunt *hunt = data;

	hunt->runs++;
	search_add(
		hunt->search, commit,
		1 + SPREAD * (2 * (commit >= hunt->culprit) + hunt->noise()));
	return true;
}

static bool afresh(void *data, unsigned int parent, unsigned int commit)
{
	int i;

	for (i = 0; i < SEARCH_CHECK_ROUNDS; i++) {
		once(data, parent);
		once(data, commit);
	}
	return true;
}

/* Returns the commit that it names, or 0. */
static unsigned int bisect(struct hunt *hunt)
{
	const struct probe probe = { once, afresh, hunt };
	g_autoptr(GArray) left = NULL;
	bool found = false;
	struct sides ends;
	unsigned int i;
	bool differ = decide(&ends, SEARCH_END_MOST, hunt->noise, 2) ==
		      VERDICT_BETTER;

	hunt->runs += 2 * ends.rounds;
	if (!differ)
		return 0;
	hunt->search = search_new(COMMITS + 1);
	for (i = 1; i <= COMMITS; i++)
		search_link(hunt->search, i, i - 1);
	for (i = 0; i < ends.rounds; i++) {
		search_add(hunt->search, 0, ends.values[0][i]);
		search_add(hunt->search, COMMITS, ends.values[1][i]);
	}
	left = search_run(hunt->search, &probe, &found);
	search_free(hunt->search);
	return found ? g_array_index(left, unsigned int, 0) : 0;
}

static void check_bisections(const char *name, double (*noise)(void),
			     double least_right, double most_runs)
{
	struct hunt hunt = { .noise = noise };
	double right = 0, wrong = 0;
	int i;

	gsl_rng_set(dice, SEED);
	for (i = 0; i < BISECTIONS; i++) {
		unsigned int named;

		hunt.culprit = 1 + gsl_rng_uniform_int(dice, COMMITS);
		named = bisect(&hunt);
		right += named == hunt.culprit;
		wrong += named && named != hunt.culprit;
	}
	print_message("| %s | %.1f%% | %.1f%% | %.1f |\n", name,
		      100 * right / BISECTIONS, 100 * wrong / BISECTIONS,
		      (double)hunt.runs / BISECTIONS);
	assert_true(right >= least_right * BISECTIONS &&
		    hunt.runs <= most_runs * BISECTIONS);
}

static void a_bisection_finds_a_small_step(void **state G_GNUC_UNUSED)
{
	check_bisections("normal", normal, 0.95, 45);
	check_bisections("one run in 50 with ten times the noise",
			 with_outliers, 0.8, 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_are_seldom_false_and_soon_reached),
		cmocka_unit_test(a_bisection_finds_a_small_step),
	};
	int failed;

	dice = gsl_rng_alloc(gsl_rng_mt19937);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	gsl_rng_free(dice);
	return failed;
}
