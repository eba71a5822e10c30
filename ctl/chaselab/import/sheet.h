/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The header, the rows and the numbers of a CSV file, however it was saved. */
#ifndef IMPORT_SHEET_H
#define IMPORT_SHEET_H

#include "import/records.h"
#include "results/warning.h"

#define SHEET_MAX_ROWS 200000

enum column {
	COLUMN_ARM,
	COLUMN_CASE,
	COLUMN_VALUE,
	COLUMN_METRIC,
	COLUMN_BETTER,
	COLUMN_UNIT,
	COLUMN_ROUND,
	COLUMNS,
};

/*
 * The cells are trimmed, and empty if their column is absent. The value's
 * heading fills in COLUMN_BETTER and COLUMN_UNIT, if it says those.
 */
struct sheet_row {
	unsigned int line;
	const char *cells[COLUMNS];
	unsigned int first_field; /* in the sheet's @fields */
	unsigned int field_count;
	/* For whoever reads the cells: */
	double value; /* NAN if it has none */
	unsigned int round;
};

/* Equal texts are one pointer into @strings. */
struct sheet {
	char separator;
	GArray *rows;
	GPtrArray *fields; /* of all rows */
	GPtrArray *ignored; /* each field's heading; NULL for a column */
	json_object *warnings; /* of what may have been misread */
	GStringChunk *strings;
	const char *empty;
	const char *unnamed; /* a case or an arm with no column */
	bool has_arms;
	bool bare; /* it has no column that could say which way is better */
};

static inline const char *sheet_field(const struct sheet *sheet,
				      const struct sheet_row *row,
				      unsigned int index)
{
	return index < row->field_count ?
		       sheet->fields->pdata[row->first_field + index] :
		       sheet->empty;
}

/* Fills a zeroed @sheet. Call sheet_clear() whatever the outcome. */
bool sheet_parse(struct sheet *sheet, const char *path, const char *text,
		 GError **error);

void sheet_clear(struct sheet *sheet);

/*
 * For sheet_parse(): a file with a column for each arm, or with only numbers. The
 * first leaves @cursor just before its header, or else its first number.
 */
bool sheet_is_wide(const char *text, struct cursor *cursor);
bool sheet_parse_wide(struct sheet *sheet, const char *path, const char *text,
		      struct cursor *cursor, GError **error);

/* Warns of titles and comments in @text that have @fields, and a number at @value. */
void sheet_check_skipped(struct sheet *sheet, const char *path,
			 const char *text, unsigned int header_line,
			 unsigned int value, unsigned int fields);

/* The column that @heading names, or COLUMNS. */
enum column sheet_column(const char *heading);

/* Whether a column with that heading is meant to differ between repeats. */
bool sheet_is_harmless(const char *heading);

/* Whether it says where a repeat ran. */
bool sheet_is_place(const char *heading);

/* Whether a cell says that there is no value. */
bool sheet_is_absent(const char *text);

/* Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5 or 1.234,5. */

/* The decimal marks under which a text is a number. */
enum decimal_mark {
	DECIMAL_POINT = 1,
	DECIMAL_COMMA = 2,
	DECIMAL_EITHER = DECIMAL_POINT | DECIMAL_COMMA,
};

/* The two readings of a text; one that is no number is NAN. */
struct decimal {
	double with_point;
	double with_comma;
};

struct decimal decimal_read(const char *text);

/* Of enum decimal_mark; 0 if the text was no number. */
unsigned int decimal_marks(struct decimal number);

/* True for 1.234 and 1,234, whose readings differ a thousandfold. */
bool decimal_is_ambiguous(struct decimal number);

#endif /* IMPORT_SHEET_H */
