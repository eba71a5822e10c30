// SPDX-License-Identifier: GPL-2.0-or-later
/* A comparison as CSV, made from its JSON's rows. */
#include <csv.h>

#include "output/compare.h"

static void append_csv_text(GString *out, const char *text)
{
	/* A spreadsheet takes these for a formula, unless a quote comes first. */
	g_autofree char *safe = g_strconcat(
		*text && strchr("=+-@", *text) ? "'" : "", text, NULL);
	size_t start = out->len, length = strlen(safe);

	if (!strpbrk(safe, ",;\"")) {
		g_string_append(out, safe);
		return;
	}
	g_string_set_size(out, start + csv_write(NULL, 0, safe, length));
	csv_write(out->str + start, out->len - start, safe, length);
}

static void append_csv_field(GString *out, json_object *entry, const char *name)
{
	json_object *value = json_get(entry, name);

	if (g_str_has_prefix(name, "ci95_"))
		value = json_at(entry, "ci95_pct",
				!strcmp(name, "ci95_high_pct"));
	if (g_str_has_prefix(name, "ci_"))
		value = json_at(entry, "ci_pct", !strcmp(name, "ci_high_pct"));
	if (json_object_is_type(value, json_type_string))
		append_csv_text(out, json_object_get_string(value));
	else if (value)
		g_string_append(out, json_object_get_string(value));
}

static bool is_paired(const struct group *group)
{
	return group->paired;
}

static bool stops_early(const struct group *group)
{
	return group->looks.least;
}

static bool any_comparison(const struct dataset *dataset,
			   bool (*test)(const struct group *group))
{
	const struct group *group;
	const struct row *row;

	for_each_item(row, dataset->rows)
		for_each_item(group, row->groups)
			if (test(group) && row->groups->len > 1)
				return true;
	return false;
}

void export_csv(const struct dataset *dataset, GString *out)
{
	static const char columns[] =
		"case,metric,arm,unit,better,n,failed,mean,stddev,base,base_n,base_failed,base_mean,base_stddev,improvement_pct,ci95_low_pct,ci95_high_pct,p,significant,nothing_stalled,incomplete,emulated,nested,profiled";
	const char *list = dataset->arms->len > 1 ? "rows" : "summaries";
	g_autoptr(json_object) root = export_json(dataset);
	g_autofree char *header =
		g_strconcat(columns,
			    dataset->under[CONDITION_INSTRUCTION_CLOCK] ?
				    ",instruction_clock" :
				    "",
			    any_comparison(dataset, is_paired) ? ",test" : "",
			    dataset->under[CONDITION_TRACED] ? ",traced" : "",
			    any_comparison(dataset, stops_early) ?
				    ",verdict,level,ci_low_pct,ci_high_pct" :
				    "",
			    NULL);
	g_auto(GStrv) names = g_strsplit(header, ",", -1);
	size_t i, column;

	g_string_append_printf(out, "%s\n", header);
	for (i = 0; i < json_count(root, list); i++) {
		for (column = 0; names[column]; column++) {
			append_csv_field(out, json_at(root, list, i),
					 names[column]);
			g_string_append_c(out, names[column + 1] ? ',' : '\n');
		}
	}
}
