/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the header and the rows of a CSV file, however it was saved. */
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

#endif /* ANALYSIS_SHEET_H */
