// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/attribute.h"
#include "host/sysfs.h"
#include "results/warning.h"
#include "util/error.h"

#define PMD_DIR THP_DIR "/hugepages-2048kB"

/* The memory of a guest with a share is a memfd, which has a file of its own. */
static const char *shmem_value(const struct knob_use *use)
{
	if (!settings_share(use->settings))
		return NULL;
	return strcmp(use->value, "madvise") ? use->value : "advise";
}

static bool check(const struct knob_use *use, GError **error)
{
	const char *shmem = shmem_value(use);

	if (!sysfs_exists(THP_FILE))
		return lab_fail(
			error,
			"this kernel has no transparent huge pages (CONFIG_TRANSPARENT_HUGEPAGE)");
	return attribute_check(THP_FILE, use->value, error) &&
	       (!shmem || attribute_check(THP_SHMEM_FILE, shmem, error));
}

/* Since Linux 6.8, a page size's own setting overrides the global one. */
static bool inherit(struct journal *journal, const char *path, GError **error)
{
	return !sysfs_exists(path) ||
	       (attribute_set(journal, path, "inherit", error) &&
		attribute_holds(path, "inherit", error));
}

static bool apply(struct knob_use *use, GError **error)
{
	const char *shmem = shmem_value(use);

	if (!attribute_set(use->journal, THP_FILE, use->value, error) ||
	    !inherit(use->journal, PMD_DIR "/enabled", error))
		return false;
	return !shmem ||
	       (attribute_set(use->journal, THP_SHMEM_FILE, shmem, error) &&
		inherit(use->journal, PMD_DIR "/shmem_enabled", error));
}

/* A new string: the other page sizes whose own @file has them on, or empty. */
static char *other_sizes(const char *file)
{
	g_auto(GStrv) names = sysfs_list(THP_DIR);
	GString *sizes = g_string_new(NULL);
	char **name;

	for (name = names; *name; name++) {
		g_autofree char *path =
			g_build_filename(THP_DIR, *name, file, NULL);
		g_autofree char *value = sysfs_read(path);

		if (value && strcmp(value, "never") != 0 &&
		    strcmp(value, "inherit") != 0)
			g_string_append_printf(sizes, "%s%s=%s",
					       sizes->len ? " " : "", *name,
					       value);
	}
	return g_string_free(sizes, FALSE);
}

static void warn_of_sizes(const struct knob_use *use, const char *file)
{
	g_autofree char *sizes = other_sizes(file);

	if (*sizes)
		warning_add(
			use->warnings, "thp_sizes",
			"thp = %s does not govern page sizes that have a setting of their own (%s): write never or inherit to their '%s' in " THP_DIR,
			use->value, sizes, file);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	const char *shmem = shmem_value(use);

	warn_of_sizes(use, "enabled");
	if (shmem)
		warn_of_sizes(use, "shmem_enabled");
	return attribute_holds(THP_FILE, use->value, error) &&
	       (!shmem || attribute_holds(THP_SHMEM_FILE, shmem, error));
}

static void describe(json_object *state)
{
	attribute_describe(state, "thp", THP_FILE);
	attribute_describe(state, "thp_shmem", THP_SHMEM_FILE);
}

const struct knob thp_knob = {
	.names = "^thp$",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = file_undo,
	.describe = describe,
};
