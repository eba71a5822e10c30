// SPDX-License-Identifier: GPL-2.0-or-later
/* Files with a column for each arm. One column is one arm, and may have no heading. */
#include <string.h>

#include "import/heading.h"
#include "import/sheet.h"
#include "util/array.h"
#include "util/error.h"
#include "util/unit.h"

/* No line has it, so each line is one field. */
#define NO_SEPARATOR '\r'

/* A column of values. */
struct series {
	unsigned int index;
	const char *arm;
	struct heading said;
};

struct wide {
	struct sheet *sheet;
	const char *path;
	GArray *series;
	unsigned int labels[COLUMNS]; /* each one's index, plus 1 */
	unsigned int width;
	GArray *places; /* columns such as "host", which are left out */
	const char *heading; /* the last, or NULL */
};

static unsigned int count_numbers(const GPtrArray *fields)
{
	unsigned int count = 0;
	const char *field;

	for_each_item(field, fields)
		count += !!decimal_marks(decimal_read(field));
	return count;
}

static bool all_absent(const GPtrArray *fields)
{
	const char *field;

	for_each_item(field, fields)
		if (!sheet_is_absent(field))
			return false;
	return true;
}

/* Its header is the last line without a number before the first with one. */
static bool find_table(struct cursor *cursor)
{
	struct cursor before = *cursor, header = {};
	unsigned int width = 0;

	for (; cursor->line < MAX_TITLE_LINES && next_record(cursor, true);
	     before = *cursor) {
		if (count_numbers(cursor->fields)) {
			*cursor = width ? header : before;
			return width > 1 || (before.separator == NO_SEPARATOR &&
					     !strpbrk(cursor->at, ";\t|"));
		}
		if (cursor->fields->len && !(cursor->fields->len <= width &&
					     all_absent(cursor->fields))) {
			header = before;
			width = cursor->fields->len;
		}
	}
	return false;
}

/* Between semicolons or tabs, a comma may be a decimal one. So it comes last. */
bool sheet_is_wide(const char *text, struct cursor *cursor)
{
	g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
	const char *separator;

	for (separator = "\t;|,\r"; *separator; separator++) {
		struct cursor trial = { .at = text,
					.separator = *separator,
					.fields = fields };

		if (!find_table(&trial))
			continue;
		trial.fields = cursor->fields;
		*cursor = trial;
		return true;
	}
	return false;
}

static const char *keep(const struct wide *wide, const char *text)
{
	return g_string_chunk_insert_const(wide->sheet->strings, text);
}

static bool add_series(struct wide *wide, const struct cursor *cursor,
		       unsigned int index, GError **error)
{
	const char *heading = cursor->fields->pdata[index];
	g_autofree char *name =
		g_strstrip(g_strndup(heading, strcspn(heading, "([")));
	struct series series = { .index = index };
	const struct series *other;

	if (!heading_read(&series.said, cursor, index, wide->path, error))
		return false;
	/* In "qemu (new)", the brackets are part of the name. */
	if (!unit_is_known(series.said.unit))
		series.said.unit[0] = '\0';
	series.arm =
		keep(wide, *name && (*series.said.unit || *series.said.better) ?
				   name :
				   heading);
	for_each_element(other, wide->series)
		if (other->arm == series.arm)
			return lab_fail_at(error, wide->path,
					   cursor->record_line,
					   "two columns are named '%s'",
					   series.arm);
	g_array_append_val(wide->series, series);
	return true;
}

static bool read_header(struct wide *wide, const struct cursor *cursor,
			GError **error)
{
	const char *heading;
	unsigned int i;

	wide->width = cursor->fields->len;
	for (i = 0; i < wide->width; i++) {
		heading = cursor->fields->pdata[i];
		if (!strcmp(heading, "interval") || !strcmp(heading, "run_id"))
			return lab_fail_at(
				error, wide->path, cursor->record_line,
				"these are chasectl's samples or a sweep, and not repeats: save 'chasectl run --csv' for each repeat");
		wide->heading = keep(wide, heading);
		if (sheet_column(heading) != COLUMNS) {
			wide->labels[sheet_column(heading)] = i + 1;
		} else if (sheet_is_place(heading)) {
			g_array_append_vals(
				wide->places,
				&(struct series){ .index = i,
						  .arm = wide->heading },
				1);
		} else if (!sheet_is_harmless(heading) &&
			   !add_series(wide, cursor, i, error)) {
			return false;
		}
	}
	return true;
}

static bool add_value(const struct wide *wide, const struct cursor *cursor,
		      const struct series *series, GError **error)
{
	struct sheet_row row = { .line = cursor->record_line };
	const GPtrArray *fields = cursor->fields;
	struct sheet *sheet = wide->sheet;
	unsigned int i;

	/* One arm may have had fewer repeats. */
	if (series->index >= fields->len ||
	    !*(char *)fields->pdata[series->index])
		return true;
	if (sheet->rows->len >= SHEET_MAX_ROWS)
		return lab_fail_at(error, wide->path, row.line,
				   "the limit is %d values", SHEET_MAX_ROWS);
	for (i = 0; i < COLUMNS; i++)
		row.cells[i] =
			wide->labels[i] && wide->labels[i] <= fields->len ?
				keep(wide, fields->pdata[wide->labels[i] - 1]) :
				sheet->empty;
	row.cells[COLUMN_VALUE] = keep(wide, fields->pdata[series->index]);
	row.cells[COLUMN_ARM] = sheet->has_arms ? series->arm : sheet->unnamed;
	if (!wide->labels[COLUMN_CASE])
		row.cells[COLUMN_CASE] = sheet->unnamed;
	if (!sheet->has_arms && !*row.cells[COLUMN_METRIC])
		row.cells[COLUMN_METRIC] = series->arm;
	if (!*row.cells[COLUMN_UNIT])
		row.cells[COLUMN_UNIT] = keep(wide, series->said.unit);
	if (!*row.cells[COLUMN_BETTER])
		row.cells[COLUMN_BETTER] = series->said.better;
	g_array_append_val(sheet->rows, row);
	return true;
}

/* A line that is read as one number may have been meant as columns. */
static bool check_single(const struct wide *wide, const struct cursor *cursor,
			 GError **error)
{
	const char *text = cursor->fields->pdata[0], *heading = wide->heading;

	if (!decimal_marks(decimal_read(text)))
		return true;
	if (strchr(text, ' '))
		return lab_fail_at(
			error, wide->path, cursor->record_line,
			"'%s' may be one number or several; separate columns with commas or tabs, or head a single one 'value'",
			text);
	if (!strchr(text, ','))
		return true;
	if (!heading)
		warning_add(
			wide->sheet->warnings, "doubtful_number",
			"%s has no heading, so each line is read as one number with a comma in it; columns need headings that are not numbers",
			wide->path);
	else if (strcspn(heading, ",") < strcspn(heading, "(["))
		return lab_fail_at(
			error, wide->path, cursor->record_line,
			"'%s' may be one number or several, under '%s'; columns need headings that are not numbers",
			text, heading);
	return true;
}

static void check_places(const struct wide *wide, const GPtrArray *fields)
{
	const struct series *place;

	for_each_element(place, wide->places)
		if (place->index < fields->len &&
		    decimal_marks(decimal_read(fields->pdata[place->index])))
			warning_add(
				wide->sheet->warnings, "ignored_column",
				"the column '%s' is taken to say where a repeat ran, and is left out; if it is an arm, rename it",
				place->arm);
}

static bool add_row(const struct wide *wide, const struct cursor *cursor,
		    GError **error)
{
	const struct series *series;

	if (!cursor->complete)
		return lab_fail_at(error, wide->path, cursor->record_line,
				   "a quote is not closed");
	if (cursor->fields->len > wide->width)
		return lab_fail_at(
			error, wide->path, cursor->record_line,
			"more fields than the header's %u; a name or a number with '%c' in it needs quotes",
			wide->width, cursor->separator);
	if (cursor->separator == NO_SEPARATOR && cursor->fields->len &&
	    !check_single(wide, cursor, error))
		return false;
	check_places(wide, cursor->fields);
	for_each_element(series, wide->series)
		if (!add_value(wide, cursor, series, error))
			return false;
	return true;
}

bool sheet_parse_wide(struct sheet *sheet, const char *path, const char *text,
		      struct cursor *cursor, GError **error)
{
	g_autoptr(GArray) series =
		g_array_new(FALSE, FALSE, sizeof(struct series));
	g_autoptr(GArray) places =
		g_array_new(FALSE, FALSE, sizeof(struct series));
	struct wide wide = { .sheet = sheet,
			     .path = path,
			     .series = series,
			     .places = places,
			     .width = 1 };
	const struct cursor start = *cursor;

	sheet->separator = cursor->separator;
	sheet->bare = true;
	next_record(cursor, true);
	if (count_numbers(cursor->fields)) {
		g_array_append_vals(
			series, &(struct series){ 0, sheet->empty, { "", "" } },
			1);
		*cursor = start;
	} else if (!read_header(&wide, cursor, error)) {
		return false;
	}
	sheet->has_arms = series->len > 1;
	if (series->len)
		sheet_check_skipped(
			sheet, path, text, 0,
			g_array_index(series, struct series, 0).index,
			wide.width);
	while (next_record(cursor, false))
		if (!add_row(&wide, cursor, error))
			return false;
	return sheet->rows->len ||
	       lab_fail_at(error, path, cursor->line, "no column holds values");
}
