// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <string.h>

#include "import/heading.h"
#include "import/sheet.h"
#include "lib/nearest.h"
#include "util/error.h"
#include "util/unit.h"

#define ABSENT G_MAXUINT

static const char *const column_names[COLUMNS] = { "arm",    "case",   "value",
						   "metric", "better", "unit",
						   "round" };

struct header {
	unsigned int index[COLUMNS];
	unsigned int found;
	unsigned int width;
	unsigned int cells;
	unsigned int twice; /* a column that comes twice, or ABSENT */
	struct heading value;
	char *const *names; /* the headings, of the first header only */
};

enum column sheet_column(const char *heading)
{
	g_autofree char *name = heading_of(heading);
	enum column column = 0;

	if (!strcmp(name, "units"))
		return COLUMN_UNIT;
	while (column < COLUMNS && strcmp(name, column_names[column]) != 0)
		column++;
	return column;
}

static struct header read_header(const GPtrArray *fields)
{
	struct header header = { .width = fields->len,
				 .twice = ABSENT,
				 .value.better = "" };
	unsigned int column, i;

	for (column = 0; column < COLUMNS; column++)
		header.index[column] = ABSENT;
	for (i = 0; i < fields->len; i++) {
		column = sheet_column(fields->pdata[i]);
		if (column == COLUMNS)
			continue;
		if (header.index[column] == ABSENT)
			header.found++;
		else
			header.twice = column;
		header.index[column] = i;
	}
	return header;
}

/* Leaves @cursor at the line, and the separator, that show most columns. */
static void find_header(struct cursor *cursor)
{
	struct cursor start = *cursor, best = *cursor;
	const char *separator;
	unsigned int most = 0;

	for (separator = SEPARATORS; *separator; separator++) {
		struct cursor before = start;

		before.separator = *separator;
		for (*cursor = before; cursor->line < MAX_TITLE_LINES &&
				       next_record(cursor, true);
		     before = *cursor) {
			unsigned int found = read_header(cursor->fields).found;

			if (found > most) {
				most = found;
				best = before;
			}
			/* A second header, further down, must not win. */
			if (found >= COLUMN_METRIC)
				break;
		}
	}
	*cursor = best;
	next_record(cursor, true);
}

static bool read_value_heading(struct header *header,
			       const struct cursor *cursor, const char *path,
			       GError **error)
{
	return heading_read(&header->value, cursor, header->index[COLUMN_VALUE],
			    path, error);
}

/*
 * A file is fine without an optional column, so only a slip of one key counts
 * there, and not one that makes another word, such as "letter".
 */
static bool is_misspelling(const char *heading, enum column column)
{
	const char *name = column_names[column];
	size_t distance = nearest_distance(heading, name);

	if (column < COLUMN_METRIC)
		return distance <= 1 + (strlen(name) > 4);
	return distance == 1 && strcmp(heading + 1, name + 1) != 0;
}

static const char *find_misspelling(const GPtrArray *fields, enum column column)
{
	unsigned int i;

	for (i = 0; i < fields->len; i++) {
		g_autofree char *heading = heading_of(fields->pdata[i]);

		if (is_misspelling(heading, column))
			return fields->pdata[i];
	}
	return NULL;
}

/* A name that is further from "better" is given away by what stands under it. */
static const char *find_stray_direction(const struct header *header,
					const GPtrArray *fields)
{
	unsigned int i;

	if (header->index[COLUMN_BETTER] != ABSENT)
		return NULL;
	for (i = 0; i < MIN(fields->len, header->width); i++)
		if ((!g_ascii_strcasecmp(fields->pdata[i], "lower") ||
		     !g_ascii_strcasecmp(fields->pdata[i], "higher")) &&
		    nearest_distance(header->names[i], "better") <= 2)
			return header->names[i];
	return NULL;
}

static bool check_header(const struct header *header,
			 const struct cursor *cursor, const char *path,
			 GError **error)
{
	unsigned int column, line = MAX(cursor->record_line, 1);

	if (header->twice != ABSENT)
		return lab_fail_at(error, path, line,
				   "two columns are named '%s'",
				   column_names[header->twice]);
	/* What is like "unit" or "round" is often another word, such as "rounds". */
	for (column = 0; column < COLUMN_UNIT; column++) {
		const char *name = column_names[column], *typed;

		if (header->index[column] != ABSENT)
			continue;
		/* To pass over a misspelt "better" would flip every sign. */
		typed = find_misspelling(cursor->fields, column);
		if (typed)
			return lab_fail_at(
				error, path, line,
				"unknown column '%s'; did you mean '%s'?",
				typed, name);
		if (column == COLUMN_VALUE)
			return lab_fail_at(
				error, path, line,
				"no column '%s'; a file has a row for each repeat, with a column value or a column for each arm; it may have arm, case, metric, better, unit and round",
				name);
	}
	return true;
}

/* In "1,234," under "value,note", the empty note has been pushed off the end. */
static bool value_may_be_split(const struct header *header,
			       const struct cursor *cursor)
{
	unsigned int next = header->index[COLUMN_VALUE] + 1;

	return cursor->separator == ',' && cursor->cells > header->cells &&
	       next < cursor->fields->len &&
	       g_ascii_isdigit(*(const char *)cursor->fields->pdata[next]);
}

static bool add_row(struct sheet *sheet, struct header *header,
		    const struct cursor *cursor, const char *path,
		    GError **error)
{
	struct sheet_row row = { .line = cursor->record_line };
	const GPtrArray *fields = cursor->fields;
	const char *stray = find_stray_direction(header, fields);
	struct header again = read_header(fields);
	g_autofree char *unit = NULL;
	unsigned int i;

	if (!cursor->complete)
		return lab_fail_at(error, path, row.line,
				   "a quote is not closed");
	if (!fields->len)
		return true;
	/* Files that were joined with cat repeat their header. */
	if (again.index[COLUMN_VALUE] != ABSENT &&
	    (again.index[COLUMN_ARM] != ABSENT ||
	     header->index[COLUMN_ARM] == ABSENT) &&
	    (again.index[COLUMN_CASE] != ABSENT ||
	     header->index[COLUMN_CASE] == ABSENT)) {
		if (memcmp(again.index, header->index, sizeof(again.index)) !=
		    0)
			return lab_fail_at(
				error, path, row.line,
				"a second header, with another order or other columns");
		return read_value_heading(header, cursor, path, error);
	}
	if (fields->len > header->width || value_may_be_split(header, cursor))
		return lab_fail_at(
			error, path, row.line,
			"more fields than the header's %u; a name or a number with '%c' in it needs quotes",
			header->width, sheet->separator);
	if (stray)
		return lab_fail_at(
			error, path, row.line,
			"unknown column '%s'; did you mean 'better'?", stray);
	if (sheet->rows->len >= SHEET_MAX_ROWS)
		return lab_fail_at(error, path, row.line,
				   "the limit is %d rows", SHEET_MAX_ROWS);

	row.first_field = sheet->fields->len;
	row.field_count = fields->len;
	for (i = 0; i < fields->len; i++)
		g_ptr_array_add(sheet->fields,
				g_string_chunk_insert_const(sheet->strings,
							    fields->pdata[i]));
	for (i = 0; i < COLUMNS; i++)
		row.cells[i] = sheet_field(sheet, &row, header->index[i]);
	for (i = COLUMN_ARM; i <= COLUMN_CASE; i++)
		if (header->index[i] == ABSENT)
			row.cells[i] = sheet->unnamed;
	unit = *row.cells[COLUMN_UNIT] ? unit_tidy(row.cells[COLUMN_UNIT]) :
					 g_strdup(header->value.unit);
	row.cells[COLUMN_UNIT] =
		g_string_chunk_insert_const(sheet->strings, unit);
	if (!*row.cells[COLUMN_BETTER])
		row.cells[COLUMN_BETTER] = header->value.better;
	else if (*header->value.better &&
		 g_ascii_strcasecmp(row.cells[COLUMN_BETTER],
				    header->value.better))
		return lab_fail_at(error, path, row.line,
				   "better is '%s' here and '%s' in the header",
				   row.cells[COLUMN_BETTER],
				   header->value.better);
	g_array_append_val(sheet->rows, row);
	return true;
}

/* A header that sort(1) moved down has rows above it, and an arm may be "#1". */
void sheet_check_skipped(struct sheet *sheet, const char *path,
			 const char *text, unsigned int header_line,
			 unsigned int value, unsigned int fields)
{
	unsigned int line, first = 0, count = 0;
	const char *at = text;
	size_t length;

	for (line = 1; *at; line++, at += length + !!at[length]) {
		const char *start = at + strspn(at, " \t");
		g_autofree char *plain = NULL;
		g_auto(GStrv) cells = NULL;

		length = strcspn(at, "\n");
		if (*start == '#' ? start[1] == ' ' : line >= header_line)
			continue;
		plain = g_strdelimit(g_strndup(at, length), "\"#", ' ');
		cells = g_strsplit(plain, (char[]){ sheet->separator, '\0' },
				   MAX_FIELDS);
		if (g_strv_length(cells) >= MAX(value + 1, fields) &&
		    decimal_marks(decimal_read(g_strstrip(cells[value]))) &&
		    !count++)
			first = line;
	}
	if (count)
		warning_add(
			sheet->warnings, "skipped_rows",
			"%s:%u: this looks like a row, and is left out, as it starts with # or is above the header (%u in all)",
			path, first, count);
}

bool sheet_parse(struct sheet *sheet, const char *path, const char *text,
		 GError **error)
{
	g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
	struct cursor cursor = { .at = text,
				 .separator = ',',
				 .fields = fields };
	g_auto(GStrv) names = NULL;
	struct header header;
	unsigned int i;

	sheet->rows = g_array_new(FALSE, FALSE, sizeof(struct sheet_row));
	sheet->fields = g_ptr_array_new();
	sheet->ignored = g_ptr_array_new();
	sheet->warnings = json_object_new_array();
	sheet->strings = g_string_chunk_new(BUFSIZ);
	sheet->empty = g_string_chunk_insert_const(sheet->strings, "");
	sheet->unnamed = g_string_chunk_insert_const(sheet->strings, "default");
	find_header(&cursor);
	header = read_header(fields);
	if (header.index[COLUMN_ARM] == ABSENT &&
	    header.index[COLUMN_VALUE] == ABSENT &&
	    sheet_is_wide(text, &cursor))
		return sheet_parse_wide(sheet, path, text, &cursor, error);
	sheet->separator = cursor.separator;
	sheet->has_arms = header.index[COLUMN_ARM] != ABSENT;
	header.cells = cursor.cells;
	if (!check_header(&header, &cursor, path, error) ||
	    !read_value_heading(&header, &cursor, path, error))
		return false;

	names = g_new0(char *, fields->len + 1);
	for (i = 0; i < fields->len; i++) {
		names[i] = heading_of(fields->pdata[i]);
		g_ptr_array_add(sheet->ignored,
				g_string_chunk_insert_const(sheet->strings,
							    fields->pdata[i]));
	}
	for (i = 0; i < COLUMNS; i++)
		if (header.index[i] != ABSENT)
			sheet->ignored->pdata[header.index[i]] = NULL;
	header.names = names;
	sheet_check_skipped(sheet, path, text, cursor.record_line,
			    header.index[COLUMN_VALUE], COLUMN_VALUE + 1);

	while (next_record(&cursor, false))
		if (!add_row(sheet, &header, &cursor, path, error))
			return false;
	return sheet->rows->len || lab_fail_at(error, path, cursor.line,
					       "no rows below the header");
}

void sheet_clear(struct sheet *sheet)
{
	g_clear_pointer(&sheet->rows, g_array_unref);
	g_clear_pointer(&sheet->fields, g_ptr_array_unref);
	g_clear_pointer(&sheet->ignored, g_ptr_array_unref);
	g_clear_pointer(&sheet->warnings, json_object_put);
	g_clear_pointer(&sheet->strings, g_string_chunk_free);
}
