// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from a CSV file of another tool's results. */
#include <math.h>

#include "import/csv.h"

/* Each arm gets a mean of each metric, so a sparse file can ask for millions. */
#define MAX_MEANS 50000

static void note_absent(struct loader *loader, struct group *group,
			const struct sheet_row *row)
{
	input_count_absent(group, row->cells[COLUMN_METRIC]);
	dataset_warn(loader->dataset, "no_value",
		     "%s:%u: no value, so this repeat is left out",
		     loader->path, row->line);
}

/* @metrics counts those of all cases. */
static bool add_row(struct loader *loader, const struct sheet_row *row,
		    unsigned int *metrics)
{
	const char *unit = row->cells[COLUMN_UNIT];
	const struct metric metric = {
		.name = (char *)row->cells[COLUMN_METRIC],
		.unit = "",
		.better =
			g_ascii_strcasecmp(row->cells[COLUMN_BETTER], "lower") ?
				BETTER_HIGHER :
				BETTER_LOWER,
		.headline = true,
		.printed = *unit ? (char *)unit : NULL,
	};
	g_autoptr(GError) problem = NULL;
	struct row *target = NULL;
	double value = row->value;
	struct group *group;
	unsigned int known;

	group = input_place(loader->input, row->cells[COLUMN_CASE],
			    loader->sheet.has_arms ? row->cells[COLUMN_ARM] :
						     NULL,
			    &target, &problem);
	if (!group)
		return refuse(loader, row, "%s", problem->message);
	if (isnan(value)) {
		note_absent(loader, group, row);
		return true;
	}
	known = target->metrics->len;
	if (!row_convert(loader->dataset, target, &metric, &value, &problem) ||
	    !row_add_value(target, group, &metric, value,
			   (struct origin){ row->round, row->line }, &problem))
		return refuse(loader, row, "%s", problem->message);
	*metrics += target->metrics->len - known;
	if (*metrics * loader->dataset->arms->len > MAX_MEANS)
		return refuse(loader, row,
			      "the limit is %d for cases x metrics x arms",
			      MAX_MEANS);
	group->paired = row->round != ROUND_UNKNOWN;
	input_count(loader->input, group, false);
	return true;
}

static bool arms_differ(const struct sheet *sheet)
{
	const struct sheet_row *row, *first = (void *)sheet->rows->data;

	for_each_element(row, sheet->rows)
		if (row->cells[COLUMN_ARM] != first->cells[COLUMN_ARM])
			return true;
	return false;
}

static bool add_rows(struct loader *loader)
{
	const struct sheet *sheet = &loader->sheet;
	const struct sheet_row *row;
	unsigned int i, metrics = 0;

	for (i = 0; i < json_count(sheet->warnings, ""); i++)
		dataset_pass_warning(loader->dataset,
				     json_at(sheet->warnings, "", i), "");
	if (!csv_settle_names(loader) || !csv_read_values(loader) ||
	    !csv_settle_directions(loader))
		return false;
	csv_read_rounds(loader);
	if (!csv_check_ignored(loader))
		return false;
	if (loader->input->several && !arms_differ(sheet))
		loader->sheet.has_arms = false;
	for_each_element(row, sheet->rows)
		if (!add_row(loader, row, &metrics))
			return false;
	return true;
}

bool input_csv(const struct input *input, const char *text, GError **error)
{
	struct loader loader = { .input = input,
				 .path = input->path,
				 .dataset = input->dataset,
				 .error = error };
	bool ok = sheet_parse(&loader.sheet, input->path, text, error) &&
		  add_rows(&loader);

	sheet_clear(&loader.sheet);
	return ok;
}
