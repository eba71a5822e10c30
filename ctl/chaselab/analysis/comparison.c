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

struct comparison comparison_of(const struct row *row, const char *metric,
				unsigned int arm)
{
	const struct metric *known = row_metric(row, metric);
	enum better better = known ? known->better : BETTER_HIGHER;
	struct comparison result = { .p_adjusted = NAN };
	g_auto(pairs_t) pairs = {};

	if (known && known->comparisons)
		return known->comparisons[arm];
	result.base = group_summary(row->groups->pdata[0], metric);
	result.arm = group_summary(row->groups->pdata[arm], metric);
	result.paired = !result.base.untestable && !result.arm.untestable &&
			pairs_find(&pairs, row, metric, arm);
	if (!result.paired) {
		result.contrast =
			stats_contrast(&result.base, &result.arm, better);
		return result;
	}
	result.base = stats_summarize(pairs.base, pairs.n);
	result.arm = stats_summarize(pairs.arm, pairs.n);
	result.contrast = stats_paired(pairs.base, pairs.arm, pairs.n, better);
	return result;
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
