/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folders that appear whole or not at all. */
#ifndef RESULTS_FOLDER_H
#define RESULTS_FOLDER_H

#include <glib.h>
#include <stdbool.h>

/* True if @path is missing, or has nothing in it. */
bool folder_is_empty(const char *path);

/* Makes the folder @path, after removing one of files that is in its way. */
bool folder_begin(const char *path, GError **error);

/* Puts the folder @path, and the files in it, on the disk. */
bool folder_sync(const char *path, GError **error);

/* Puts the files of @partial on the disk, and then renames it to @final. */
bool folder_commit(const char *partial, const char *final, GError **error);

#endif /* RESULTS_FOLDER_H */
