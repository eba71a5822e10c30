/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growing lists of strings: command lines, and also warnings and lacks. */
#ifndef UTIL_ARGV_H
#define UTIL_ARGV_H

#include <glib.h>
#include <stdbool.h>

/* Adds a formatted string to a growing argument vector. */
void argv_add(GPtrArray *argv, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, unless the vector holds that string already. */
void argv_add_once(GPtrArray *argv, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Adds copies of @words, which may be NULL. */
void argv_extend(GPtrArray *argv, const char *const *words);

/* An empty vector, which owns its strings. Read it whole through STRV(). */
GPtrArray *argv_new(void);

/* Puts a NULL after the last string, which GLib's own calls may overwrite. */
GPtrArray *argv_terminate(GPtrArray *argv);

#define ARGV(...)   ((const char *const[]){ __VA_ARGS__, NULL })
#define STRV(array) ((const char *const *)argv_terminate(array)->pdata)

/* A line that a shell would split into @argv again. */
char *argv_quote(const char *const *argv);

#endif /* UTIL_ARGV_H */
