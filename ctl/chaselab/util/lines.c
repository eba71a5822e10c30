// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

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
	if (!splitter->line)
		splitter->line = g_string_new(NULL);
	while (size) {
		GString *line = splitter->line;
		const char *end = memchr(bytes, '\n', size);
		size_t length = end ? (size_t)(end - bytes) : size;
		size_t room = LINE_BYTES - line->len;

		splitter->overlong |= length > room;
		g_string_append_len(line, bytes, (gssize)MIN(length, room));
		if (!end)
			return;
		handle(line->str, line->len, !splitter->overlong, data);
		g_string_truncate(line, 0);
		splitter->overlong = false;
		bytes += length + 1;
		size -= length + 1;
	}
}

void lines_clear(struct line_splitter *splitter)
{
	if (splitter->line)
		g_string_free(splitter->line, TRUE);
	*splitter = (struct line_splitter){};
}
