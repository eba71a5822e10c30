/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the heading of a column of values says. */
#ifndef IMPORT_HEADING_H
#define IMPORT_HEADING_H

#include "import/records.h"

/* Each is "" if it does not. */
struct heading {
	const char *better;
	char unit[32];
};

/* A new string: "Value (s)" is the column "value". */
char *heading_of(const char *field);

/* Of the field at @index of the record in hand. */
bool heading_read(struct heading *said, const struct cursor *cursor,
		  unsigned int index, const char *path, GError **error);

#endif /* IMPORT_HEADING_H */
