// SPDX-License-Identifier: GPL-2.0-or-later
/* All headline comparisons at once: as one table, as verdicts, and as one sentence. */
#include <math.h>

#include "output/figure.h"
#include "output/sections.h"

static unsigned int count_headlines(const struct row *row)
{
	const struct metric *metric;
	unsigned int count = 0;

	for_each_item(metric, row->metrics)
		count += metric->headline;
	return count;
}

static bool is_uniform(const struct dataset *dataset)
{
	g_autofree char *first = NULL;
	const struct metric *metric;
	const struct row *row;

	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			g_autofree char *label = metric_label(metric);

			if (metric->headline && first &&
			    strcmp(first, label) != 0)
				return false;
			if (metric->headline && !first)
				first = g_steal_pointer(&label);
		}
	}
	return true;
}

static void add_row(struct block *table, const struct dataset *dataset,
		    const struct row *row, const struct metric *metric,
		    bool uniform)
{
	g_autofree char *name =
		count_headlines(row) == 1 ?
			g_strdup(row->name) :
		dataset->rows->len == 1 ?
			g_strdup(metric->name) :
			g_strconcat(row->name, ": ", metric->name, NULL);
	g_autofree char *label = metric_label(metric);
	g_autofree char *note =
		uniform || count_headlines(row) > 1 ?
			g_strdup(label) :
			g_strconcat(row->name, ": ", label, NULL);
	unsigned int arm;

	table_row(table, name);
	table_cell(
		table,
		figure(group_summary(row->groups->pdata[0], metric->name).mean,
		       5)
			.text);
	table_note(table, note);
	for (arm = 1; arm < row->groups->len; arm++)
		table_improvement(table, comparison_of(row, metric->name, arm));
}

void section_matrix(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	struct block *table = document_add(
		document, BLOCK_TABLE,
		"%%improve against the mean of %s; positive is better%s",
		(char *)dataset->arms->pdata[0], label);
	bool uniform = is_uniform(dataset);
	const struct metric *metric;
	const struct row *row;
	const char *arm;

	table_row(table, "case");
	for_each_item(arm, dataset->arms)
		table_cell(table, arm);
	for_each_item(row, dataset->rows)
		for_each_item(metric, row->metrics)
			if (metric->headline)
				add_row(table, dataset, row, metric, uniform);
}

static void add_verdict(struct block *table, const struct dataset *dataset,
			const struct row *row, const struct metric *metric,
			unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	enum verdict verdict = comparison_of(row, metric->name, arm).verdict;
	g_autofree char *cell = dataset_group_name(dataset, row, arm);
	g_autofree char *name =
		g_strconcat(cell, count_headlines(row) > 1 ? ": " : NULL,
			    metric->name, NULL);
	g_autofree char *same =
		g_strdup_printf("same within %g%%", group->looks.margin_pct);

	table_row(table, name);
	table_cell(table, figure(group->repeats->len, 1).text);
	table_cell(table,
		   verdict == VERDICT_SAME ? same : verdict_names[verdict]);
	if (!verdict)
		table_note(
			table,
			"For more rounds, raise repeats and run again with --resume.");
	else if (verdict != VERDICT_SAME &&
		 group->repeats->len < group->planned)
		table_note(
			table,
			"An early stop tends to overstate the size of a difference.");
}

void section_verdicts(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	unsigned int i, arms = dataset->arms->len;
	const struct metric *metric;
	struct block *table = NULL;

	for (i = 0; i < dataset->rows->len * arms; i++) {
		const struct row *row = dataset->rows->pdata[i / arms];
		const struct group *group = row->groups->pdata[i % arms];

		if (!(i % arms) || !group->looks.least)
			continue;
		if (!table) {
			table = document_add(document, BLOCK_TABLE,
					     "Verdicts against %s%s",
					     (char *)dataset->arms->pdata[0],
					     label);
			table_row(table, "");
			table_cell(table, "rounds");
			table_cell(table, "verdict");
		}
		for_each_item(metric, row->metrics)
			if (metric->headline)
				add_verdict(table, dataset, row, metric,
					    i % arms);
	}
}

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

	if (!(both.p_adjusted < STATS_ALPHA && both.contrast.p < both.alpha)) {
		++*(isnan(both.p_adjusted) ? &upshot->untested :
					     &upshot->unclear);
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
			"Of %u comparisons, %u came out better, %u worse and %u undecided; most of all, %s%s.",
			all, upshot.better, upshot.worse,
			upshot.unclear + upshot.untested, upshot.largest,
			label);
	g_free(upshot.largest);
}
