// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/units.h>

#include "host/attribute.h"
#include "host/sysfs.h"
#include "util/error.h"

#define THP_PMD_FILE	   THP_DIR "/hugepages-2048kB/enabled"
#define THP_PMD_SHMEM_FILE THP_DIR "/hugepages-2048kB/shmem_enabled"

/* The switch; the other bits of the mask only tune what it switches on. */
#define LRU_GEN_CORE 1

static bool parse_number(const char *text, u64 *number)
{
	static const char *const words[] = { "n",   "y",  "no",	   "yes",
					     "off", "on", "false", "true" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!g_ascii_strcasecmp(text, words[i])) {
			*number = i % 2;
			return true;
		}
	}
	return !kchase_parse_count(text, number);
}

bool attribute_equal(const char *a, const char *b)
{
	u64 left, right;

	if (!a || !b)
		return false;
	if (parse_number(a, &left) && parse_number(b, &right))
		return left == right;
	return !strcmp(a, b);
}

bool attribute_check(const char *path, const char *value, GError **error)
{
	g_autofree char *now = sysfs_read(path);

	return attribute_equal(now, value) || sysfs_check_writable(path, error);
}

static bool record_and_write(struct journal *journal, const char *path,
			     const char *value, GError **error)
{
	g_autofree char *original = sysfs_read(path);

	if (!original)
		return lab_fail(
			error, "cannot read %s, so could not restore it", path);
	return journal_add(journal, "file", path, original, error) &&
	       sysfs_write(path, value, error);
}

static bool holds(const char *path, const char *value, GError **error)
{
	g_autofree char *now = sysfs_read(path);

	return attribute_equal(now, value) ||
	       lab_fail(error, "%s was set to %s, and reads back as %s", path,
			value, now ? now : "nothing");
}

bool attribute_set(struct journal *journal, const char *path, const char *value,
		   GError **error)
{
	return holds(path, value, NULL) ||
	       (record_and_write(journal, path, value, error) &&
		holds(path, value, error));
}

bool attribute_undo(const struct change *change, GError **error)
{
	/* A parameter goes away with its module. */
	if (!sysfs_exists(change->name) ||
	    holds(change->name, change->original, NULL))
		return true;
	return sysfs_write(change->name, change->original, error) &&
	       holds(change->name, change->original, error);
}

static const char *shmem_word(const char *value)
{
	return strcmp(value, "madvise") ? value : "advise";
}

bool thp_check(const char *value, bool shmem, GError **error)
{
	if (!sysfs_exists(THP_FILE))
		return lab_fail(
			error,
			"this kernel has no transparent huge pages (CONFIG_TRANSPARENT_HUGEPAGE)");
	return attribute_check(THP_FILE, value, error) &&
	       (!shmem ||
		attribute_check(THP_SHMEM_FILE, shmem_word(value), error));
}

/* Since Linux 6.8, a page size's own setting overrides the global one. */
static bool inherit(struct journal *journal, const char *path, GError **error)
{
	return !sysfs_exists(path) ||
	       attribute_set(journal, path, "inherit", error);
}

bool thp_set(struct journal *journal, const char *value, bool shmem,
	     GError **error)
{
	if (!attribute_set(journal, THP_FILE, value, error) ||
	    !inherit(journal, THP_PMD_FILE, error))
		return false;
	return !shmem || (attribute_set(journal, THP_SHMEM_FILE,
					shmem_word(value), error) &&
			  inherit(journal, THP_PMD_SHMEM_FILE, error));
}

bool lru_gen_check(GError **error)
{
	if (!sysfs_exists(LRU_GEN_FILE))
		return lab_fail(
			error,
			"this kernel has no multi-generational LRU (CONFIG_LRU_GEN, Linux 6.1)");
	return sysfs_check_writable(LRU_GEN_FILE, error);
}

bool lru_gen_set(struct journal *journal, const char *value,
		 GPtrArray *warnings, GError **error)
{
	bool all = !strcmp(value, "y");
	g_autofree char *text = NULL;
	u64 wanted = 0, now = 0;

	if (!record_and_write(journal, LRU_GEN_FILE, value, error))
		return false;
	text = sysfs_read(LRU_GEN_FILE);
	if (!text || !parse_number(text, &now) ||
	    !parse_number(value, &wanted) || (now ^ wanted) & LRU_GEN_CORE ||
	    (!all && now & ~wanted))
		return lab_fail(error, "%s was set to %s, and reads back as %s",
				LRU_GEN_FILE, value, text ? text : "nothing");
	if (!all && now != wanted)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"lru_gen = %s reads back as %s: this kernel or CPU lacks the other bits",
				value, text));
	return true;
}
