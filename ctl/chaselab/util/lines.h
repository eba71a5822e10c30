/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading text of any size and content in a fixed amount of memory. */
#ifndef UTIL_LINES_H
#define UTIL_LINES_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define LINE_BYTES 1024

/* The next line, without its newline and cut to fit. False at the end. */
bool lines_next(FILE *in, char line[LINE_BYTES]);

/* Whether @word is a name that is safe to show: no blank, control or UTF-8. */
bool lines_is_name(const char *word);

/* Cuts a stream into lines, in bounded memory. */
struct line_splitter {
	char line[LINE_BYTES + 1];
	size_t length;
	bool overlong;
};

/* @line has no line end. Past LINE_BYTES it is cut, with @whole false. */
typedef void line_handler(const char *line, size_t size, bool whole,
			  void *data);

/* @splitter starts as all zero. */
void lines_feed(struct line_splitter *splitter, const char *bytes, size_t size,
		line_handler *handle, void *data);

#endif /* UTIL_LINES_H */
