/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The header, the rows and the numbers of a CSV file, however it was saved. */
#ifndef ANALYSIS_SHEET_H
#define ANALYSIS_SHEET_H

#include <glib.h>
#include <stdbool.h>

#define SHEET_MAX_ROWS 200000

enum column {
	COLUMN_ARM,
	COLUMN_CASE,
	COLUMN_VALUE,
	/* The rest may be absent. */
	COLUMN_METRIC,
	COLUMN_BETTER,
	COLUMNS,
};

/*
 * The cells are trimmed, and empty if their column is absent. The value's
 * heading fills in COLUMN_BETTER, if it says which way is better.
 */
struct sheet_row {
	unsigned int line;
	const char *cells[COLUMNS];
};

struct sheet {
	char separator;
	GArray *rows;
	GStringChunk *strings;
};

/* Fills a zeroed @sheet. Call sheet_clear() whatever the outcome. */
bool sheet_parse(struct sheet *sheet, const char *path, const char *text,
		 GError **error);

void sheet_clear(struct sheet *sheet);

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

#endif /* ANALYSIS_SHEET_H */
