// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/host/ftrace.h"
#include "run/host/sysfs.h"
#include "run/host/traits.h"
#include "util/error.h"
#include "util/process.h"

#define INSTANCES TRACEFS_DIR "/instances"

bool ftrace_check(GError **error)
{
	g_autofree char *instances = sysfs_path(INSTANCES);

	if (!access(instances, W_OK))
		return true;
	if (errno == ENOENT)
		return lab_fail(
			error,
			"--trace needs tracefs: as root, run 'mount -t tracefs nodev " TRACEFS_DIR
			"', or %s",
			LAST_REMEDY("CONFIG_FTRACE"));
	if (errno == EACCES)
		return lab_fail(error,
				"--trace needs root: use sudo or --nested");
	return lab_fail(error,
			"--trace cannot write to " INSTANCES
			": %s; use --nested",
			g_strerror(errno));
}

/* To truncate this file is to remove all probes, other users' too. */
static bool tell_kprobes(const char *line)
{
	g_autofree char *path = sysfs_path(TRACEFS_DIR "/kprobe_events");
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC), cause;
	bool told = fd >= 0 && write(fd, line, strlen(line)) > 0;

	cause = errno;
	close_and_clear(&fd);
	errno = cause;
	return told;
}

bool ftrace_add_probe(struct journal *journal, const char *name,
		      const char *function, const char *fetch)
{
	g_autofree char *line = g_strdup_printf(
		"%c:" PROBE_GROUP "/%s %s %s\n",
		strstr(fetch, "$retval") ? 'r' : 'p', name, function, fetch);

	if (!journal_add(journal, "kprobe", name, "", NULL))
		return false;
	if (tell_kprobes(line))
		return true;
	journal_retract(journal, NULL);
	return false;
}

char *ftrace_add_instance(struct journal *journal, const char *name,
			  GError **error)
{
	g_autofree char *path = g_build_filename(INSTANCES, name, NULL);
	g_autofree char *real = sysfs_path(path);

	if (!journal_add(journal, "trace", path, "", error) ||
	    (mkdir(real, 0750) && !lab_fail_errno(error, path)))
		return NULL;
	return g_steal_pointer(&path);
}

static bool remove_probe(const struct change *change, GError **error)
{
	g_autofree char *line =
		g_strdup_printf("-:" PROBE_GROUP "/%s", change->name);

	return tell_kprobes(line) || errno == ENOENT ||
	       lab_fail(error, "cannot remove the kprobe %s: %s", change->name,
			g_strerror(errno));
}

static bool remove_instance(const struct change *change, GError **error)
{
	g_autofree char *path = sysfs_path(change->name);

	return !rmdir(path) || errno == ENOENT ||
	       lab_fail(error, "cannot remove %s: %s", change->name,
			g_strerror(errno));
}

const struct undo ftrace_undo[] = { { "kprobe", remove_probe },
				    { "trace", remove_instance },
				    {} };
