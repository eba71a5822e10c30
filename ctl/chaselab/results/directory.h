/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Directories that appear whole or not at all. */
#ifndef RESULTS_DIRECTORY_H
#define RESULTS_DIRECTORY_H

#include <glib.h>
#include <stdbool.h>

/* True if @path is missing, or has nothing in it. */
bool directory_is_empty(const char *path);

/* Makes the directory @path, after removing one of files that is in its way. */
bool directory_begin(const char *path, GError **error);

/* Puts the directory @path, and the files in it, on the disk. */
bool directory_sync(const char *path, GError **error);

/* Puts the files of @partial on the disk, and then renames it to @final. */
bool directory_commit(const char *partial, const char *final, GError **error);

/* A new string: where attempt @number of the repeat in @path is kept. */
char *attempts_path(const char *path, unsigned int number);

/* How many are kept. */
unsigned int attempts_count(const char *path);

/* Makes the finished repeat in @path the latest of them, so that it can run again. */
bool attempts_add(const char *path, GError **error);

#endif /* RESULTS_DIRECTORY_H */
