/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text files as editors and spreadsheets save them. */
#ifndef EXPERIMENT_TEXT_H
#define EXPERIMENT_TEXT_H

#include <glib.h>
#include <stdbool.h>

/*
 * Reads a file or a pipe, and refuses it as soon as it passes @max_bytes.
 * The result ends with a NUL that @size leaves out.
 */
char *text_read(const char *path, size_t max_bytes, size_t *size,
		GError **error);

/*
 * Turns UTF-8, UTF-16 or Windows-1252 into UTF-8 with no byte order mark,
 * with newlines for line ends and plain spaces for unbreakable ones. @path is
 * for the message if @data is not text.
 */
char *text_decode(const char *path, const char *data, size_t size,
		  GError **error);

/* Sets @error to "PATH:LINE: " and the message, and returns false. */
bool text_fail(GError **error, const char *path, unsigned int line,
	       const char *format, ...) G_GNUC_PRINTF(4, 5);

/* A copy of @text in which control characters have become spaces. */
char *text_one_line(const char *text);

/* The same, with "..." for whatever follows the first @max_chars. */
char *text_excerpt(const char *text, size_t max_chars);

#endif /* EXPERIMENT_TEXT_H */
