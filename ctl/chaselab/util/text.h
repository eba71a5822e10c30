/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text that comes from outside, and notes for the user. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <glib.h>
#include <stdbool.h>

/*
 * A copy of @size bytes that is safe on a terminal: all but printable ASCII,
 * tabs and newlines become question marks, and white space at the end goes.
 */
char *text_defuse(const char *data, size_t size);

/*
 * A copy of the first group of @pattern's first match in @text, or NULL. @text
 * may be NULL, and ^ and $ match at each of its lines.
 */
char *text_first_match(const char *text, const char *pattern);

/* Appends to @tail, which keeps only its last @max_bytes. */
void text_keep_tail(GString *tail, const char *data, size_t size,
		    size_t max_bytes);

/* Writes all of @data, unless an error or a caught signal stops it. */
bool text_write(int fd, const char *data, size_t size);

/* Cuts a stream into lines, in bounded memory. */
struct line_splitter {
	GString *line;
	bool overlong;
};

#define LINE_MAX_BYTES 1024

/* @line has no line end. Past LINE_MAX_BYTES it is cut, with @whole false. */
typedef void line_handler(const char *line, size_t size, bool whole,
			  void *data);

/* @splitter starts as all zero. */
void lines_feed(struct line_splitter *splitter, const char *bytes, size_t size,
		line_handler *handle, void *data);

void lines_clear(struct line_splitter *splitter);

/* Prints "chaselab: " and a line on stderr, unless notes are off. */
void note(const char *format, ...) G_GNUC_PRINTF(1, 2);

void notes_silence(void);

#endif /* UTIL_TEXT_H */
