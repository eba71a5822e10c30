/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files and programs through which the host is changed.
 *
 * Paths here are the usual absolute ones. If CHASELAB_HOST_ROOT is set, they
 * are looked up in that directory instead, and the real host is out of reach.
 */
#ifndef HOST_SYSFS_H
#define HOST_SYSFS_H

#include <glib.h>
#include <stdbool.h>

/* A new string: where @path really is. */
char *sysfs_path(const char *path);

bool sysfs_exists(const char *path);

/* Whether this process may write to @path; if not, @error has the remedy. */
bool sysfs_check_writable(const char *path, GError **error);

/*
 * A new string without its newline, or NULL. From a list of choices such as
 * "always [never]", it is the one in force.
 */
char *sysfs_read(const char *path);

/* Writes @value in one call. On failure, errno holds the cause too. */
bool sysfs_write(const char *path, const char *value, GError **error);

/* The names in a directory, sorted; empty if it cannot be read. */
char **sysfs_list(const char *path);

/* Runs a system program, such as modprobe. @error quotes its complaint. */
bool sysfs_run(const char *const *argv, GError **error);

/* The same, returning what it printed as a new string; NULL on failure. */
char *sysfs_output(const char *const *argv, GError **error);

#endif /* HOST_SYSFS_H */
