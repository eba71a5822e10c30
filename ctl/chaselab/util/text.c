// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/progress.h"
#include "util/loop.h"
#include "util/text.h"

static bool silent;

char *text_defuse(const char *data, size_t size)
{
	GString *text = g_string_sized_new(size);
	size_t i;

	for (i = 0; i < size; i++) {
		char c = data[i];

		if (g_ascii_isprint(c) || c == '\n' || c == '\t')
			g_string_append_c(text, c);
		else if (c != '\r')
			g_string_append_c(text, '?');
	}
	return g_strchomp(g_string_free(text, FALSE));
}

char *text_first_match(const char *text, const char *pattern)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!text || !g_regex_match(regex, text, 0, &match))
		return NULL;
	return g_match_info_fetch(match, 1);
}

void text_keep_tail(GString *tail, const char *data, size_t size,
		    size_t max_bytes)
{
	g_string_append_len(tail, data, (gssize)size);
	if (tail->len > max_bytes)
		g_string_erase(tail, 0, (gssize)(tail->len - max_bytes));
}

bool text_write(int fd, const char *data, size_t size)
{
	GPollFD writable = { fd, G_IO_OUT, 0 };

	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0 && errno != EINTR && errno != EAGAIN)
			return false;
		if (done < (ssize_t)size && loop_signal()) {
			errno = EINTR;
			return false;
		}
		if (done < 0) {
			g_poll(&writable, 1, 500);
			continue;
		}
		data += done;
		size -= done;
	}
	return true;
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
		size_t room = LINE_MAX_BYTES - line->len;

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

void note(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	if (silent)
		return;
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	progress_clear();
	fprintf(stderr, "chaselab: %s\n", text);
}

void notes_silence(void)
{
	silent = true;
}
