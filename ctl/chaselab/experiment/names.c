// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a setting by its name, as people write or misspell that. */
#include <kchase/units.h>

#include "experiment/setting.h"
#include "lib/nearest.h"
#include "util/argv.h"

#define HELP_COLUMNS 79

char *setting_list_names(void)
{
	GString *text = g_string_new(
		"Settings of an experiment file, which 'chaselab settings' explains:");
	const struct setting *setting;
	size_t column = HELP_COLUMNS;

	for (setting = setting_table; setting->name; setting++) {
		if (column + 1 + strlen(setting->name) > HELP_COLUMNS) {
			g_string_append(text, "\n ");
			column = 1;
		}
		g_string_append_printf(text, " %s", setting->name);
		column += 1 + strlen(setting->name);
	}
	return g_string_free(text, FALSE);
}

static bool is_of_family(const struct setting *family, const char *key)
{
	return !strncmp(key, family->name, strcspn(family->name, ".") + 1) &&
	       g_regex_match_simple(family->pattern, key, G_REGEX_RAW, 0);
}

const struct setting *setting_find(const char *key)
{
	const struct setting *setting;

	for (setting = setting_table; setting->name; setting++)
		if (setting->pattern ? is_of_family(setting, key) :
				       !strcmp(key, setting->name))
			return setting;
	return NULL;
}

static char *tidy_time(const char *text)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);
	char buf[KCHASE_UNIT_LEN];
	u64 ns;

	/* With a question mark, it is no key. */
	if (kchase_parse_time(lower, &ns))
		return g_strconcat("at.", text, "?", NULL);
	return g_strconcat("at.", kchase_format_time(buf, ns), NULL);
}

char *setting_tidy_key(const char *text, size_t length)
{
	char *key = g_strstrip(g_strndup(text, length)), *at;
	/* The last part may be a name of the kernel's, in which case matters. */
	const char *end = strrchr(key, '.');
	bool verbatim =
		!g_ascii_strncasecmp(key, "file.", strlen("file.")) ||
		!g_ascii_strncasecmp(key, "sysctl.", strlen("sysctl.")) ||
		!g_ascii_strncasecmp(key, "cgroup.", strlen("cgroup."));

	if (!g_ascii_strncasecmp(key, "at.", strlen("at."))) {
		at = tidy_time(key + strlen("at."));
		g_free(key);
		return at;
	}
	if (verbatim)
		end = strchr(key, '.');
	for (at = key; *at && at != end; at++)
		*at = g_ascii_tolower(*at);
	return verbatim ? key : g_strdelimit(key, "- ", '_');
}

const char *setting_nearest(const char *key)
{
	g_autofree char *flat = g_strdelimit(g_strdup(key), ".", '_');
	g_autoptr(GPtrArray) names = argv_new();
	const char *dot = strchr(key, '.'), *name;
	const struct setting *setting;

	for (setting = setting_table; setting->name; setting++)
		if (!setting->pattern)
			argv_add(names, "%s", setting->name);
	name = nearest_name(flat, STRV(names));
	if (name || !dot)
		return name ? setting_find(name)->name : NULL;

	/* The kernel's names: kvm_intel.ple_window, vm.swappiness. */
	name = flat + (dot - key) + 1;
	if (setting_find(name))
		return setting_find(name)->name;
	flat[dot - key] = '\0';
	for (setting = setting_table; setting->name; setting++) {
		g_autofree char *stem =
			g_strndup(setting->name, strcspn(setting->name, "."));

		if (setting->pattern &&
		    nearest_distance(flat, stem) <= strlen(stem) / 3)
			return setting->name;
	}
	if (g_str_has_prefix(flat, "kvm"))
		return "module.MODULE.PARAM";
	return !strcmp(flat, "vm") || !strcmp(flat, "net") ? "sysctl.NAME" :
							     NULL;
}
