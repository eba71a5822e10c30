/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The header and the rows of a CSV file, as a spreadsheet or a script saves it. */
#ifndef IMPORT_SHEET_H
#define IMPORT_SHEET_H

#include "compare/import/input.h"
#include "util/error.h"

#define SHEET_MAX_ROWS 200000
/* No line has it, so each line is one field. */
#define NO_SEPARATOR '\r'

/* Hands libcsv a line at a time. Set @at, @separator and @fields, from argv_new(). */
struct cursor {
	const char *at;
	char separator;
	GPtrArray *fields; /* less the empty ones that a spreadsheet pads with */
	unsigned int cells; /* with those */
	unsigned int line;
	unsigned int record_line;
	bool complete;
};

/* Reads a record, or just the next line of one. False at the text's end. */
bool next_record(struct cursor *cursor, bool one_line);

enum column {
	COLUMN_ARM,
	COLUMN_CASE,
	COLUMN_METRIC,
	COLUMN_VALUE,
	COLUMN_BETTER,
	COLUMN_UNIT,
	COLUMN_ROUND,
	COLUMNS,
};

/* The column that @heading names, or COLUMNS: "Value (s)" is COLUMN_VALUE. */
enum column sheet_column(const char *heading);

struct sheet_row {
	unsigned int line;
	unsigned int first; /* of the sheet's @fields */
	unsigned int count;
};

/* The first of @rows is the header. Equal texts are one pointer into @strings. */
struct sheet {
	const struct input *input;
	GError **error;
	char separator;
	GArray *rows;
	GPtrArray *fields;
	GStringChunk *strings;
	unsigned int columns[COLUMNS]; /* the index of each, or UINT_MAX */
};

#define sheet_refuse(sheet, line, ...) \
	lab_fail_at((sheet)->error, (sheet)->input->path, line, __VA_ARGS__)

#define sheet_header(sheet) ((const struct sheet_row *)(sheet)->rows->data)

#define for_each_sheet_row(row, sheet)        \
	for ((row) = sheet_header(sheet) + 1; \
	     (row) < sheet_header(sheet) + (sheet)->rows->len; (row)++)

static inline const char *sheet_field(const struct sheet *sheet,
				      const struct sheet_row *row,
				      unsigned int index)
{
	return index < row->count ? sheet->fields->pdata[row->first + index] :
				    "";
}

/* Set @input and @error first. Call sheet_clear() whatever the outcome. */
bool sheet_parse(struct sheet *sheet, const char *text);
void sheet_clear(struct sheet *sheet);

/* One value, with its names. */
struct sheet_value {
	const struct sheet_row *row;
	const char *cells[COLUMNS];
	double number; /* NAN if it has none */
	const GArray *series; /* the values of its cell and metric */
	unsigned int place; /* among those */
};

/* Whether @text is a number, with either decimal mark; and whether it says n/a. */
bool number_is_one(const char *text);
bool number_is_absent(const char *text);

/* Sets the @number of each struct sheet_value. */
bool numbers_read(const struct sheet *sheet, GArray *values);

/* Of a file with no column "value": a new array of the indexes of its arms, or NULL. */
GArray *columns_find_arms(const struct sheet *sheet);

/* Of any other, once its @values are placed: no ignored column may matter. */
bool columns_check_ignored(const struct sheet *sheet, const GArray *values);

#endif /* IMPORT_SHEET_H */
