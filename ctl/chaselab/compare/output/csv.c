// SPDX-License-Identifier: GPL-2.0-or-later
/* A comparison as CSV, made from its JSON's entries. */

#include <csv.h>

#include "compare/output/compare.h"

/* A column is the field of its name, or one @end of an @interval. */
static const struct column {
	const char *name;
	const char *interval;
	size_t end;
} columns[] = {
	/* clang-format off */
	{ .name = "case" }, { .name = "metric" }, { .name = "arm" },
	{ .name = "unit" }, { .name = "better" }, { .name = "n" },
	{ .name = "failed" }, { .name = "mean" }, { .name = "stddev" },
	{ .name = "base" }, { .name = "base_n" }, { .name = "base_failed" },
	{ .name = "base_mean" }, { .name = "base_stddev" },
	{ .name = "improvement_pct" },
	{ "ci95_low_pct", "ci95_pct", 0 }, { "ci95_high_pct", "ci95_pct", 1 },
	{ .name = "p" }, { .name = "significant" }, { .name = "nothing_stalled" },
	{ .name = "incomplete" }, { .name = "emulated" }, { .name = "nested" },
	{ .name = "profiled" }, { .name = "instruction_clock" }, { .name = "test" },
	{ .name = "traced" }, { .name = "verdict" }, { .name = "level" },
	{ "ci_low_pct", "ci_pct", 0 }, { "ci_high_pct", "ci_pct", 1 },
	{ .name = "change_pct" }, { .name = "p_adjusted" }, { .name = "reason" },
	/* clang-format on */
};

static void write_text(FILE *out, const char *text)
{
	/* A spreadsheet takes these for a formula, unless a quote comes first. */
	g_autofree char *safe = g_strconcat(
		*text && strchr("=+-@", *text) ? "'" : "", text, NULL);

	if (strpbrk(safe, ",;\""))
		csv_fwrite(out, safe, strlen(safe));
	else
		fputs(safe, out);
}

static void write_entry(json_object *entry, void *out)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &columns[i];
		json_object *value =
			column->interval ?
				json_at(entry, column->interval, column->end) :
				json_get(entry, column->name);

		if (json_object_is_type(value, json_type_string))
			write_text(out, json_object_get_string(value));
		else if (value)
			fputs(json_object_get_string(value), out);
		putc(i + 1 < ARRAY_SIZE(columns) ? ',' : '\n', out);
	}
}

void export_csv(const struct dataset *dataset, FILE *out)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(columns); i++)
		fprintf(out, "%s%c", columns[i].name,
			i + 1 < ARRAY_SIZE(columns) ? ',' : '\n');
	export_entries(dataset, dataset->arms->len > 1, write_entry, out);
}
