// SPDX-License-Identifier: GPL-2.0-or-later
/* sysctl.NAME and file./PATH: any value of the kernel's that can be read back. */
#include <stdlib.h>

#include "run/host/attribute.h"
#include "run/host/sysfs.h"
#include "lib/nearest.h"
#include "util/error.h"

static char *path_of(const struct knob_use *use)
{
	const char *rest = strchr(use->name, '.') + 1;

	if (*rest == '/')
		return g_strdup(rest);
	return g_strdelimit(g_strconcat("/proc/sys/", rest, NULL), ".", '/');
}

static bool refuse_missing(const char *path, GError **error)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *base = g_path_get_basename(path);
	g_auto(GStrv) names = sysfs_list(dir);
	const char *nearest = nearest_name(base, (const char *const *)names);

	if (nearest)
		return lab_fail(error, "this host has no %s; did you mean %s?",
				path, nearest);
	return lab_fail(
		error, "this host has no %s%s", path,
		g_str_has_prefix(path, "/sys/kernel/debug/") ?
			", or debugfs is not mounted, or it takes root" :
			"");
}

/* A link, or a mount, could lead to a file that a reboot does not put back. */
static bool check_place(const char *path, GError **error)
{
	g_autofree char *given = sysfs_path(path), *top = sysfs_path("/");
	g_autofree char *real = realpath(given, NULL),
			*root = realpath(top, NULL);
	const char *within = real && root && g_str_has_prefix(real, root) ?
				     real + strlen(root) - !root[1] :
				     "";

	return g_str_has_prefix(within, "/sys/") ||
	       g_str_has_prefix(within, "/proc/sys/") ||
	       lab_fail(error, "%s leads out of /sys and /proc/sys", path);
}

static bool check(const struct knob_use *use, GError **error)
{
	g_autofree char *path = path_of(use), *now = NULL;

	if (!sysfs_exists(path))
		return refuse_missing(path, error);
	if (!check_place(path, error))
		return false;
	now = sysfs_read(path);
	if (!now && !sysfs_check_writable(path, error))
		return false;
	if (!now || strchr(now, '\n'))
		return lab_fail(
			error,
			"%s cannot be read back as one value, so it could not be restored: write it with 'before'",
			path);
	return attribute_check(path, use->value, error);
}

static bool apply(struct knob_use *use, GError **error)
{
	g_autofree char *path = path_of(use), *now = sysfs_read(path);
	g_autoptr(GError) cause = NULL;

	if (!now || attribute_equal(now, use->value))
		return true;
	/* Some files go only one way, and some do not take what they show. */
	if (!sysfs_write(path, now, &cause))
		return lab_fail(
			error,
			"it could not be restored (%s): write it with 'before'",
			cause->message);
	return attribute_write(use->journal, path, use->value, error);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	g_autofree char *path = path_of(use);

	return attribute_holds(path, use->value, error);
}

const struct knob file_knob = {
	.names = "^(sysctl|file)\\.",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = file_undo,
};
