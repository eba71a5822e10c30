// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "results/directory.h"
#include "results/format.h"
#include "util/error.h"
#include "util/file.h"

bool directory_is_empty(const char *path)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

	return dir ? !g_dir_read_name(dir) : access(path, F_OK) != 0;
}

static bool each_file(const char *directory,
		      bool (*action)(const char *path, GError **error),
		      GError **error)
{
	g_autoptr(GDir) dir = g_dir_open(directory, 0, error);
	const char *name;

	if (!dir)
		return false;
	while ((name = g_dir_read_name(dir))) {
		g_autofree char *path = g_build_filename(directory, name, NULL);

		if (!action(path, error))
			return false;
	}
	return true;
}

bool directory_begin(const char *path, GError **error)
{
	return (file_remove_tree(path) && !g_mkdir_with_parents(path, 0777)) ||
	       lab_fail_errno(error, path);
}

static bool sync_file(const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	/* EINVAL: the file system has no way to sync this kind of file. */
	bool ok = (fd >= 0 && (!fsync(fd) || errno == EINVAL)) ||
		  lab_fail_errno(error, path);

	if (fd >= 0)
		close(fd);
	return ok;
}

/* A hook may have left links and sockets, which have nothing to sync. */
static bool sync_entry(const char *path, GError **error)
{
	struct stat status;

	return lstat(path, &status) ||
	       !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) ||
	       sync_file(path, error);
}

bool directory_sync(const char *path, GError **error)
{
	return each_file(path, sync_entry, error) && sync_file(path, error);
}

bool directory_commit(const char *partial, const char *final, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(final);

	if (!directory_sync(partial, error))
		return false;
	if (rename(partial, final))
		return lab_fail_errno(error, final);
	return sync_file(parent, error);
}

char *attempts_path(const char *path, unsigned int number)
{
	return g_strdup_printf("%s" RESULTS_ATTEMPT "%u", path, number);
}

unsigned int attempts_count(const char *path)
{
	unsigned int count;

	for (count = 0;; count++) {
		g_autofree char *next = attempts_path(path, count + 1);

		if (access(next, F_OK))
			return count;
	}
}

bool attempts_add(const char *path, GError **error)
{
	g_autofree char *aside = attempts_path(path, attempts_count(path) + 1);

	return !rename(path, aside) || lab_fail_errno(error, aside);
}
