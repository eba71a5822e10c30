// SPDX-License-Identifier: GPL-2.0-or-later
/* All headline comparisons in one sentence. */
#include <math.h>

#include "output/figure.h"
#include "output/sections.h"

/* @largest says the largest of the significant differences, whose size is @pct. */
struct upshot {
	unsigned int better;
	unsigned int worse;
	unsigned int unclear;
	unsigned int untested;
	double pct;
	char *largest;
};

static void weigh(struct upshot *upshot, const struct dataset *dataset,
		  const struct row *row, const struct metric *metric,
		  unsigned int arm)
{
	struct comparison both = comparison_of(row, metric->name, arm);
	bool better = (both.arm.mean > both.base.mean) ==
		      (metric->better == BETTER_HIGHER);
	double pct = fabs(both.contrast.improvement_pct);
	bool several = dataset->rows->len > 1;

	if (isnan(both.p_adjusted) ||
	    group_is_incomplete(row->groups->pdata[0], metric->name) ||
	    group_is_incomplete(row->groups->pdata[arm], metric->name)) {
		upshot->untested++;
		return;
	}
	if (!(both.p_adjusted < STATS_ALPHA && both.contrast.p < both.alpha)) {
		upshot->unclear++;
		return;
	}
	++*(better ? &upshot->better : &upshot->worse);
	if (upshot->largest && !(pct > upshot->pct))
		return;
	g_free(upshot->largest);
	upshot->pct = pct;
	upshot->largest = g_strdup_printf(
		"%s is %s than %s in %s%s%s, at %s against %s (%s%%)",
		(char *)dataset->arms->pdata[arm], better ? "better" : "worse",
		(char *)dataset->arms->pdata[0], metric->name,
		several ? " of case " : "", several ? row->name : "",
		figure(both.arm.mean, 4).text, figure(both.base.mean, 4).text,
		figure_change(both.contrast.improvement_pct, 1).text);
}

void section_outcome(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	const char *base = dataset->arms->pdata[0];
	struct upshot upshot = {};
	const struct metric *metric;
	unsigned int arm, all;
	const struct row *row;

	for_each_item(row, dataset->rows)
		for_each_item(metric, row->metrics)
			for (arm = 1;
			     metric->headline && arm < row->groups->len; arm++)
				weigh(&upshot, dataset, row, metric, arm);
	all = upshot.better + upshot.worse + upshot.unclear + upshot.untested;
	if (!dataset->good)
		document_add(document, BLOCK_PARAGRAPH,
			     "No repeat has a result.");
	else if (!all)
		document_add(
			document, BLOCK_PARAGRAPH,
			"There is one arm, and so nothing to compare it with.");
	else if (upshot.untested == all)
		document_add(
			document, BLOCK_PARAGRAPH,
			"No difference from %s can be tested with these repeats%s.",
			base, label);
	else if (!upshot.largest && upshot.untested)
		document_add(
			document, BLOCK_PARAGRAPH,
			"Of %u comparisons with %s, %u cannot be tested with these repeats, and the rest are not significant%s.",
			all, base, upshot.untested, label);
	else if (!upshot.largest)
		document_add(
			document, BLOCK_PARAGRAPH,
			"No arm differs from %s by more than the noise could explain%s.",
			base, label);
	else if (all == 1)
		document_add(document, BLOCK_PARAGRAPH, "%s%s.", upshot.largest,
			     label);
	else
		document_add(
			document, BLOCK_PARAGRAPH,
			"Of %u comparisons, %u came out better, %u worse, %u not significant and %u untested; most of all, %s%s.",
			all, upshot.better, upshot.worse, upshot.unclear,
			upshot.untested, upshot.largest, label);
	g_free(upshot.largest);
}
