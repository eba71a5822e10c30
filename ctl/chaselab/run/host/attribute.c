// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/units.h>

#include "run/host/attribute.h"
#include "run/host/sysfs.h"
#include "util/error.h"

bool attribute_number(const char *text, u64 *number)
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
	if (attribute_number(a, &left) && attribute_number(b, &right))
		return left == right;
	/* The kernel puts tabs between the numbers of a sysctl. */
	while (*a &&
	       (*a == *b || (g_ascii_isspace(*a) && g_ascii_isspace(*b)))) {
		size_t blanks = strspn(a, " \t");

		b += blanks ? strspn(b, " \t") : 1;
		a += blanks ?: 1;
	}
	return *a == *b;
}

bool attribute_check(const char *path, const char *value, GError **error)
{
	g_autofree char *now = sysfs_read(path);

	return attribute_equal(now, value) || sysfs_check_writable(path, error);
}

bool attribute_write(struct journal *journal, const char *path,
		     const char *value, GError **error)
{
	g_autofree char *original = sysfs_read(path);

	if (!original)
		return lab_fail(
			error, "cannot read %s, so could not restore it", path);
	return journal_add(journal, "file", path, original, error) &&
	       sysfs_write(path, value, error) &&
	       journal_mark(journal, path, error);
}

bool attribute_holds(const char *path, const char *value, GError **error)
{
	g_autofree char *now = sysfs_read(path);

	return attribute_equal(now, value) ||
	       lab_fail(error, "%s was set to %s, and reads back as %s", path,
			value, now ? now : "nothing");
}

bool attribute_set(struct journal *journal, const char *path, const char *value,
		   GError **error)
{
	return attribute_holds(path, value, NULL) ||
	       attribute_write(journal, path, value, error);
}

bool attribute_undo(const struct change *change, GError **error)
{
	/* A parameter goes away with its module. */
	if (!sysfs_exists(change->name) ||
	    attribute_holds(change->name, change->original, NULL))
		return true;
	return sysfs_write(change->name, change->original, error) &&
	       attribute_holds(change->name, change->original, error);
}

const struct undo file_undo[] = { { "file", attribute_undo }, {} };

void attribute_describe(json_object *state, const char *key, const char *path)
{
	g_autofree char *value = sysfs_read(path);

	json_set_text(state, key, value);
}
