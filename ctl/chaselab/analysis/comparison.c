// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analysis/comparison.h"

bool pairs_find(struct pairs *pairs, const struct row *row, const char *metric,
		unsigned int arm)
{
	const struct group *base = row->groups->pdata[0];
	const struct group *group = row->groups->pdata[arm];
	const GArray *before = group_values(base, metric);
	const GArray *after = group_values(group, metric);
	g_autoptr(GHashTable) by_round = g_hash_table_new(NULL, NULL);
	unsigned int i;

	if (!group->paired || !before || !after)
		return false;
	for (i = 0; i < before->len; i++)
		g_hash_table_insert(
			by_round,
			GUINT_TO_POINTER(group_origins(base, metric)[i].round),
			&g_array_index(before, double, i));
	pairs->base = g_new(double, after->len);
	pairs->arm = g_new(double, after->len);
	pairs->origins = g_new(struct origin, after->len);
	for (i = 0; i < after->len; i++) {
		struct origin origin = group_origins(group, metric)[i];
		const double *partner = g_hash_table_lookup(
			by_round, GUINT_TO_POINTER(origin.round));

		if (!partner)
			continue;
		pairs->base[pairs->n] = *partner;
		pairs->arm[pairs->n] = g_array_index(after, double, i);
		pairs->origins[pairs->n++] = origin;
	}
	return pairs->n >= 2;
}

void pairs_clear(struct pairs *pairs)
{
	g_free(pairs->base);
	g_free(pairs->arm);
	g_free(pairs->origins);
}

static unsigned int rounds_of(const struct group *group)
{
	const GPtrArray *repeats = group->repeats;

	return repeats->len ?
		       ((struct repeat *)repeats->pdata[repeats->len - 1])
				       ->index +
			       1 :
		       0;
}

/* The baseline may have gone on for another arm. Its values are in order of round. */
static struct summary summarize_base(const struct row *row, const char *metric,
				     const struct group *arm)
{
	const struct group *base = row->groups->pdata[0];
	const GArray *values = group_values(base, metric);
	struct summary all = group_summary(base, metric), some;
	size_t n = all.n;

	if (!arm->looks.least)
		return all;
	while (n && group_origins(base, metric)[n - 1].round >= rounds_of(arm))
		n--;
	some = stats_summarize(n ? (double *)values->data : NULL, n);
	some.untestable = all.untestable;
	return some;
}

static struct contrast contrast_at(const struct comparison *of,
				   const struct pairs *pairs,
				   enum better better, double alpha)
{
	if (of->paired)
		return stats_paired(pairs->base, pairs->arm, pairs->n, better,
				    alpha);
	return stats_contrast(&of->base, &of->arm, better, alpha);
}

/* A count that is the same in every repeat must still be able to fail a gate. */
static void judge(struct comparison *result, const struct pairs *pairs,
		  enum better better, const struct group *group)
{
	const double means[] = { result->base.mean, result->arm.mean };
	struct comparison rounded = *result;

	result->alpha = looks_alpha(&group->looks);
	if (rounded.base.stddev == 0 && rounded.arm.stddev == 0) {
		rounded.base.stddev =
			sqrt(stats_rounding(means, ARRAY_SIZE(means)));
		rounded.arm.stddev = rounded.base.stddev;
		rounded.paired = false;
	}
	result->strict =
		group->looks.least || isnan(result->contrast.p) ?
			contrast_at(&rounded, pairs, better, result->alpha) :
			result->contrast;
	if (looks_include(&group->looks, rounds_of(group)))
		result->verdict = verdict_of(
			&result->strict,
			(means[1] > means[0]) == (better == BETTER_HIGHER),
			result->alpha, group->looks.margin_pct);
}

struct comparison comparison_of(const struct row *row, const char *metric,
				unsigned int arm)
{
	const struct metric *known = row_metric(row, metric);
	enum better better = known ? known->better : BETTER_HIGHER;
	const struct group *group = row->groups->pdata[arm];
	struct comparison result = { .p_adjusted = NAN };
	g_auto(pairs_t) pairs = {};

	if (known && known->comparisons)
		return known->comparisons[arm];
	result.base = summarize_base(row, metric, group);
	result.arm = group_summary(group, metric);
	result.paired = !result.base.untestable && !result.arm.untestable &&
			pairs_find(&pairs, row, metric, arm);
	if (result.paired) {
		result.base = stats_summarize(pairs.base, pairs.n);
		result.arm = stats_summarize(pairs.arm, pairs.n);
	}
	result.contrast = contrast_at(&result, &pairs, better, STATS_ALPHA);
	judge(&result, &pairs, better, group);
	return result;
}

bool comparison_is_worse_by(const struct row *row, const struct metric *metric,
			    unsigned int arm, double pct)
{
	struct comparison both = comparison_of(row, metric->name, arm);
	double worse = metric->better == BETTER_LOWER ? 1 : -1;
	double factor = 1 + copysign(pct / 100, worse * both.base.mean);
	g_auto(pairs_t) pairs = {};
	size_t i;

	if (both.paired)
		pairs_find(&pairs, row, metric->name, arm);
	for (i = 0; i < pairs.n; i++)
		pairs.base[i] *= factor;
	both.base.mean *= factor;
	both.base.stddev *= fabs(factor);
	/* Values that never vary have no p. */
	return worse * (both.arm.mean - both.base.mean) > 0 &&
	       !(contrast_at(&both, &pairs, metric->better, both.alpha).p >=
		 both.alpha);
}

static bool arm_is_decided(const struct row *row, unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	const struct metric *metric;

	if (group->repeats->len >= group->planned)
		return true;
	for_each_item(metric, row->metrics)
		if (metric->headline &&
		    !comparison_of(row, metric->name, arm).verdict)
			return false;
	return group->looks.least && group->good;
}

bool row_is_decided(const struct row *row, unsigned int arm)
{
	const struct group *base = row->groups->pdata[0];

	if (arm)
		return arm_is_decided(row, arm);
	for (arm = 1; arm < row->groups->len; arm++)
		if (!arm_is_decided(row, arm))
			return false;
	return base->looks.least;
}

/* Adds those of its comparisons that have a p to @tested. */
static void compare_arms(const struct row *row, struct metric *metric,
			 GPtrArray *tested)
{
	struct comparison *all = g_new0(struct comparison, row->groups->len);
	unsigned int arm;

	for (arm = 1; arm < row->groups->len; arm++) {
		all[arm] = comparison_of(row, metric->name, arm);
		if (!isnan(all[arm].contrast.p))
			g_ptr_array_add(tested, &all[arm]);
	}
	metric->comparisons = all;
}

void comparisons_adjust(struct dataset *dataset)
{
	g_autoptr(GPtrArray) tested = g_ptr_array_new();
	g_autofree double *p = NULL;
	struct comparison *comparison;
	const struct row *row;
	struct metric *metric;
	size_t i = 0;

	for_each_item(row, dataset->rows)
		for_each_item(metric, row->metrics)
			if (metric->headline)
				compare_arms(row, metric, tested);
	p = g_new(double, tested->len);
	for_each_item(comparison, tested)
		p[i++] = comparison->contrast.p;
	stats_holm(p, tested->len);
	i = 0;
	for_each_item(comparison, tested)
		comparison->p_adjusted = p[i++];
}
