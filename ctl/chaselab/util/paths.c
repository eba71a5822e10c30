// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/paths.h"

#define LOCK_TIMEOUT_S 3600
#define LOCK_STEP_US   20000

char *paths_cache(const char *name)
{
	const char *chosen = g_getenv("KCHASE_CACHE");
	g_autofree char *path = NULL;

	if (chosen && *chosen)
		path = g_build_filename(chosen, name, NULL);
	else
		path = g_build_filename(g_get_user_cache_dir(), "kchase", name,
					NULL);
	return g_canonicalize_filename(path, NULL);
}

bool paths_has(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The first of @places, relative to @file's directory, that has @name. */
static char *find_near(const char *file, const char *const *places,
		       const char *name)
{
	g_autofree char *base = g_path_get_dirname(file);

	for (; *places; places++) {
		char *dir = g_canonicalize_filename(*places, base);

		if (paths_has(dir, name))
			return dir;
		g_free(dir);
	}
	return NULL;
}

char *paths_self(void)
{
	static char *self;

	/* Once a rebuild has replaced the file, the link ends in "(deleted)". */
	if (!self)
		self = g_file_read_link("/proc/self/exe", NULL);
	return g_strdup(self ?: "/usr/bin/chaselab");
}

char *paths_source(bool *installed, GError **error)
{
	g_autofree char *self = paths_self();
	char *dir = find_near(self, ARGV("..", "../.."), "kmod/Makefile");

	*installed = !dir;
	if (!dir)
		dir = find_near(self, ARGV("../share/kchase/src"),
				"kmod/Makefile");
	if (!dir)
		lab_fail(
			error,
			"the module's source is not where it belongs, in ../kmod or ../share/kchase/src from %s",
			self);
	return dir;
}

static char *find_part(const char *near, const char *name, GError **error)
{
	g_autofree char *dir = find_near(
		near, ARGV(".", "../lib/kchase", "../libexec/kchase", ".."),
		name);

	if (dir)
		return g_build_filename(dir, name, NULL);
	return lab_null(error, "there is no %s beside %s: build or install it",
			name, near);
}

char *paths_chasectl(GError **error)
{
	const char *chosen = g_getenv("KCHASE_CHASECTL");
	g_autofree char *self = paths_self();

	if (chosen && *chosen)
		return g_canonicalize_filename(chosen, NULL);
	return find_part(self, "chasectl", error);
}

char *paths_agent(GError **error)
{
	const char *chosen = g_getenv("KCHASE_CHASECTL");
	g_autofree char *near = chosen && *chosen ?
					g_canonicalize_filename(chosen, NULL) :
					paths_self();

	return find_part(near, "chaselab-agent", error);
}

char **paths_tools_first(char **env)
{
	g_autofree char *self = paths_self(), *dir = g_path_get_dirname(self);
	g_autofree char *path = g_strjoin(
		":", dir, g_environ_getenv(env, "PATH") ?: "/usr/bin:/bin",
		NULL);

	return g_environ_setenv(env, "PATH", path, TRUE);
}

bool paths_make_dir(const char *dir, GError **error)
{
	if (g_mkdir_with_parents(dir, 0755))
		return lab_fail(error, "cannot make %s: %s", dir,
				g_strerror(errno));
	return true;
}

bool paths_make_cache(const char *dir, GError **error)
{
	if (g_mkdir_with_parents(dir, 0755) || access(dir, W_OK))
		return lab_fail(
			error,
			"cannot write to %s: %s; delete what is in the way, or set KCHASE_CACHE to another directory",
			dir, g_strerror(errno));
	return true;
}

path_lock paths_lock(const char *dir, GError **error)
{
	u64 deadline_ns = loop_after(SECONDS(LOCK_TIMEOUT_S));
	int fd;

	if (!paths_make_dir(dir, error))
		return -1;
	fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (fd < 0 || flock(fd, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK || loop_now_ns() > deadline_ns) {
			lab_fail(error, "cannot lock %s: %s", dir,
				 g_strerror(errno));
		} else if (!loop_interrupted(error)) {
			g_usleep(LOCK_STEP_US);
			continue;
		}
		paths_unlock(fd);
		return -1;
	}
	return fd;
}

void paths_unlock(path_lock lock)
{
	if (lock >= 0)
		close(lock);
}
