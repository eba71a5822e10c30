// SPDX-License-Identifier: GPL-2.0-or-later
/* The scheduler's features. Their file lists them all, and takes one at a time. */
#include "run/host/attribute.h"
#include "run/host/sysfs.h"
#include "lib/nearest.h"
#include "util/error.h"

#define FEATURES_FILE "/sys/kernel/debug/sched/features"
#define OFF	      "NO_"

static char **read_features(void)
{
	g_autofree char *text = sysfs_read(FEATURES_FILE);

	return g_strsplit(text ?: "", " ", -1);
}

static bool is_in_force(const char *word)
{
	g_auto(GStrv) now = read_features();

	return g_strv_contains((const char *const *)now, word);
}

static char *opposite(const char *word)
{
	return g_str_has_prefix(word, OFF) ? g_strdup(word + strlen(OFF)) :
					     g_strconcat(OFF, word, NULL);
}

static bool check_word(const struct knob_use *use G_GNUC_UNUSED,
		       const char *word, GError **error)
{
	g_auto(GStrv) now = read_features();
	g_autofree char *other = opposite(word);
	const char *nearest =
		nearest_name(other, (const char *const *)now) ?:
			nearest_name(word, (const char *const *)now);

	if (is_in_force(word))
		return true;
	if (is_in_force(other))
		return sysfs_check_writable(FEATURES_FILE, error);
	if (!*now)
		return lab_fail(
			error,
			"cannot read " FEATURES_FILE
			", which takes root, debugfs and CONFIG_SCHED_DEBUG");
	return lab_fail(error, "this kernel has no %s%s%s", word,
			nearest ? "; the nearest is " : "", nearest ?: "");
}

static bool apply_word(const struct knob_use *use, const char *word,
		       GError **error)
{
	g_autofree char *other = opposite(word);

	return is_in_force(word) || (journal_add(use->journal, "sched_feature",
						 word, other, error) &&
				     sysfs_write(FEATURES_FILE, word, error));
}

static bool read_word(const struct knob_use *use G_GNUC_UNUSED,
		      const char *word, GError **error)
{
	return is_in_force(word) ||
	       lab_fail(error, FEATURES_FILE " does not read back with %s",
			word);
}

static bool for_all(const struct knob_use *use,
		    bool (*step)(const struct knob_use *, const char *,
				 GError **),
		    GError **error)
{
	g_auto(GStrv) words = g_strsplit(use->value, " ", -1);
	char **word;

	for (word = words; *word; word++)
		if (!step(use, *word, error))
			return false;
	return true;
}

static bool check(const struct knob_use *use, GError **error)
{
	return for_all(use, check_word, error);
}

static bool apply(struct knob_use *use, GError **error)
{
	return for_all(use, apply_word, error);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	return for_all(use, read_word, error);
}

static bool undo_feature(const struct change *change, GError **error)
{
	return is_in_force(change->original) ||
	       (sysfs_write(FEATURES_FILE, change->original, error) &&
		read_word(NULL, change->original, error));
}

static const struct undo undo[] = { { "sched_feature", undo_feature }, {} };

const struct knob sched_features_knob = {
	.names = "^sched_features$",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = undo,
};
