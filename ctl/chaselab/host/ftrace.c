// SPDX-License-Identifier: GPL-2.0-or-later
#include <tracefs.h>
#include <unistd.h>

#include "host/ftrace.h"
#include "host/sysfs.h"
#include "host/traits.h"
#include "util/error.h"

#define INSTANCES TRACEFS_DIR "/instances"

/* Left to look for it, libtracefs would mount it. */
static void name_the_directory(void)
{
	g_autofree char *dir = sysfs_path(TRACEFS_DIR);

	tracefs_set_tracing_dir(dir);
}

bool ftrace_check(GError **error)
{
	g_autofree char *instances = sysfs_path(INSTANCES);

	name_the_directory();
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

bool ftrace_add_probe(struct journal *journal, const char *name,
		      const char *function, const char *fetch)
{
	if (!journal_add(journal, "kprobe", name, "", NULL))
		return false;
	if (!(strstr(fetch, "$retval") ?
		      tracefs_kretprobe_raw :
		      tracefs_kprobe_raw)(PROBE_GROUP, name, function, fetch))
		return true;
	journal_retract(journal, NULL);
	return false;
}

struct tracefs_instance *ftrace_add_instance(struct journal *journal,
					     const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(INSTANCES, name, NULL);
	struct tracefs_instance *instance;

	if (!journal_add(journal, "trace", path, "", error))
		return NULL;
	instance = tracefs_instance_create(name);
	if (!instance)
		lab_fail_errno(error, path);
	return instance;
}

static bool remove_probe(const struct change *change, GError **error)
{
	g_autofree char *line =
		g_strdup_printf("-:" PROBE_GROUP "/%s", change->name);

	name_the_directory();
	return tracefs_instance_file_append(NULL, "kprobe_events", line) > 0 ||
	       errno == ENOENT ||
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
