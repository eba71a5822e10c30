// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/lines.h"

bool lines_next(FILE *in, char line[LINE_BYTES])
{
	size_t length = 0;
	int c;

	while ((c = getc_unlocked(in)) != EOF && c != '\n')
		if (length < LINE_BYTES - 1)
			line[length++] = (char)c;
	line[length] = '\0';
	return length || c != EOF;
}

bool lines_is_name(const char *word)
{
	if (!word || !*word)
		return false;
	while (g_ascii_isgraph(*word))
		word++;
	return !*word;
}

void lines_feed(struct line_splitter *splitter, const char *bytes, size_t size,
		line_handler *handle, void *data)
{
	for (; size; size--, bytes++) {
		if (*bytes == '\n') {
			splitter->line[splitter->length] = '\0';
			handle(splitter->line, splitter->length,
			       !splitter->overlong, data);
			splitter->length = 0;
			splitter->overlong = false;
		} else if (splitter->length < LINE_BYTES) {
			splitter->line[splitter->length++] = *bytes;
		} else {
			splitter->overlong = true;
		}
	}
}
