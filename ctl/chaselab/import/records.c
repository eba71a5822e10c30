// SPDX-License-Identifier: GPL-2.0-or-later
#include <csv.h>
#include <string.h>

#include "import/records.h"
#include "util/text.h"

static void on_field(void *data, size_t size, void *context)
{
	struct cursor *cursor = context;
	g_autofree char *raw = g_strndup(data ?: "", size);

	if (cursor->fields->len <= MAX_FIELDS)
		g_ptr_array_add(cursor->fields, g_strstrip(text_one_line(raw)));
}

static void on_record(int terminator G_GNUC_UNUSED, void *context)
{
	((struct cursor *)context)->complete = true;
}

static bool is_blank_or_comment(const char *line)
{
	return strchr("#\n", line[strspn(line, " \t")]);
}

bool next_record(struct cursor *cursor, bool one_line)
{
	struct csv_parser parser;

	csv_init(&parser, 0);
	csv_set_delim(&parser, cursor->separator);
	g_ptr_array_set_size(cursor->fields, 0);
	cursor->complete = false;
	cursor->record_line = 0;

	while (*cursor->at && !cursor->complete) {
		const char *line = cursor->at;
		size_t length = strcspn(line, "\n");

		cursor->at += length + !!line[length];
		cursor->line++;
		if (!cursor->record_line && is_blank_or_comment(line))
			continue;
		if (!cursor->record_line)
			cursor->record_line = cursor->line;
		csv_parse(&parser, line, length, on_field, on_record, cursor);
		csv_parse(&parser, "\n", 1, on_field, on_record, cursor);
		if (one_line)
			break;
	}
	csv_free(&parser);

	cursor->cells = cursor->fields->len;
	/* Spreadsheets pad rows with empty cells. */
	while (cursor->fields->len &&
	       !*(char *)cursor->fields->pdata[cursor->fields->len - 1])
		g_ptr_array_set_size(cursor->fields,
				     (int)cursor->fields->len - 1);
	return cursor->record_line != 0;
}
