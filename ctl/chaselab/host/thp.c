// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/attribute.h"
#include "host/sysfs.h"
#include "util/error.h"

#define PMD_DIR THP_DIR "/hugepages-2048kB"

/* The memory of a guest with a share is a memfd, which has a file of its own. */
static const char *shmem_value(const struct knob_use *use)
{
	if (!use->settings->share)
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

static bool read_back(const struct knob_use *use, GError **error)
{
	const char *shmem = shmem_value(use);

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
