/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands libcsv a line at a time, so that each record has a line number. */
#ifndef IMPORT_RECORDS_H
#define IMPORT_RECORDS_H

#include <glib.h>
#include <stdbool.h>

#define SEPARATORS	",;\t|"
#define MAX_TITLE_LINES 100
#define MAX_FIELDS	1024

/* Set @at, @separator and @fields, which frees its strings. */
struct cursor {
	const char *at;
	char separator;
	unsigned int line;
	unsigned int record_line;
	GPtrArray *fields;
	unsigned int cells; /* the fields, and the empty ones after them */
	bool complete;
};

/* Reads a record, or just the next line of one. False at the text's end. */
bool next_record(struct cursor *cursor, bool one_line);

#endif /* IMPORT_RECORDS_H */
