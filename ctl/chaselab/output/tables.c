// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/tables.h"

struct human figure_of_metric(const char *metric, double value)
{
	const char *name = strrchr(metric, '.') ? strrchr(metric, '.') + 1 :
						  metric;

	if (g_str_has_suffix(name, "_pct"))
		return figure_share(value);
	if (g_str_has_suffix(name, "_ns") || g_str_has_prefix(name, "ns_"))
		return human_time(value);
	if (g_str_has_suffix(name, "_bytes"))
		return human_size(value);
	return figure(value, 4);
}

bool table_incomplete(struct block *table, const struct group *group,
		      const char *metric)
{
	if (!group_is_incomplete(group, metric))
		return false;
	table_cell(table, "n/a *");
	table_note(
		table,
		"* unknown in some repeats; a mean of the others would mislead");
	return true;
}

void table_mean(struct block *table, const struct group *group,
		const char *metric)
{
	if (!table_incomplete(table, group, metric))
		table_cell(table,
			   figure_of_metric(metric,
					    group_summary(group, metric).mean)
				   .text);
}

void table_change(struct block *table, const struct dataset *dataset,
		  const struct row *row, const char *metric, unsigned int arm)
{
	const struct group *base = row->groups->pdata[0];
	const struct group *group = row->groups->pdata[arm];
	struct comparison both = comparison_of(row, metric, arm);
	g_autofree char *name = NULL, *note = NULL;

	if (table_incomplete(table, group, metric) ||
	    table_incomplete(table, base, metric))
		return;
	table_improvement(table, both);
	if (both.base.n == group_summary(base, metric).n &&
	    both.arm.n == group_summary(group, metric).n)
		return;
	name = dataset_group_name(dataset, row, arm);
	note = g_strdup_printf(
		"%s: the change in %s is from %s to %s, over the rounds that both arms ran.",
		name, metric, figure(both.base.mean, 5).text,
		figure(both.arm.mean, 5).text);
	table_note(table, note);
}

void table_means(struct block *table, const struct group *group,
		 const char *prefix, const char *const *metrics)
{
	for (; *metrics; metrics++) {
		g_autofree char *name = g_strconcat(prefix, *metrics, NULL);

		table_mean(table, group, name);
	}
}

struct block *table_of_means(GPtrArray *document, const struct dataset *dataset,
			     const char *title, const char *const *headings,
			     const char *note)
{
	g_autofree char *label = conditions_label(dataset);
	struct block *table = document_add(document, BLOCK_TABLE,
					   "%s: means of the repeats%s", title,
					   label);

	table_row(table, "");
	while (*headings)
		table_cell(table, *headings++);
	if (note)
		table_note(table, note);
	return table;
}

void table_party_row(struct block *table, const struct dataset *dataset,
		     const struct row *row, unsigned int arm, const char *party,
		     const char *detail)
{
	g_autofree char *cell = dataset_group_name(dataset, row, arm);
	g_autofree char *name = g_strconcat(cell, *party ? ", " : "", party,
					    *detail ? ": " : "", detail, NULL);

	table_row(table, name);
}

struct block *table_of_arms(GPtrArray *document, const struct dataset *dataset,
			    const struct row *row, const char *title,
			    const char *heading)
{
	g_autofree char *label = conditions_label(dataset);
	bool several = dataset->rows->len > 1;
	struct block *table = document_add(document, BLOCK_TABLE, "%s%s%s%s",
					   several ? row->name : "",
					   several ? ": " : "", title, label);
	const char *arm;

	table_row(table, heading);
	for_each_item(arm, dataset->arms)
		table_cell(table, arm);
	return table;
}
