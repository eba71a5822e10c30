// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/privacy.h"
#include "experiment/sections.h"
#include "util/argv.h"

/* Of a line that an event runs: enough to know it in a message that cut it short. */
#define LINE_START 24

static bool lists_setting(const char *key)
{
	const char *name;
	const struct setting *setting = key_setting(key, &name);

	if (!setting)
		return !strcmp(key, SETTINGS_GROUPS);
	/* The command is what was measured. Of an event, see the fact's own text. */
	return !strcmp(name, "command") || !strcmp(name, "main") ||
	       (setting->type != SETTING_SHELL &&
		setting->type != SETTING_WORDS &&
		setting->type != SETTING_NAMES &&
		setting->type != SETTING_DIRECTORY);
}

bool privacy_lists(const char *fact)
{
	if (g_str_has_prefix(fact, "setting."))
		return lists_setting(fact + strlen("setting."));
	return !g_str_has_prefix(fact, "host.") ||
	       g_str_has_prefix(fact, "host.settings.") ||
	       g_strv_contains(ARGV("kernel", "kernel_build_id", "kvm_build_id",
				    "kvm_vendor_build_id", "arch", "cpu_model",
				    "cpus", "virtualized", "pmu", "smt",
				    "numa_nodes", "governor", "memory_bytes",
				    "clocksource", "qemu", "cgroups", "apicv",
				    "ssb"),
			       fact + strlen("host."));
}

void privacy_learn(struct dataset *dataset, const struct saved_cell *cell)
{
	const struct saved_group *group;
	char **each;

	for_each_element(group, cell->groups) {
		g_auto(GStrv) all =
			group->place == ON_SSH ?
				settings_parse_destinations(group->on, NULL) :
				NULL;

		for (each = all; each && *each; each++)
			argv_add_once(dataset->aliases, "%s", *each);
	}
}

/* ssh's own messages name a host without its user and its port. */
static char *pattern_of(const char *destination)
{
	const char *whole = g_str_has_prefix(destination, "ssh://") ?
				    destination + strlen("ssh://") :
				    destination;
	const char *at = strrchr(whole, '@'), *host = at ? at + 1 : whole;
	g_autofree char *all = g_regex_escape_string(whole, -1);
	g_autofree char *name = g_regex_escape_string(
		host, (int)strcspn(host, *host == '[' ? "" : ":"));

	return g_strdup_printf("(?<![\\w.@-])(//)?(%s|%s)(?![\\w-])", all,
			       name);
}

/* A path under /home tells a user's name. */
static char *hide_homes(const char *text)
{
	g_autoptr(GRegex) home = NULL;

	if (!strstr(text, "/home/"))
		return g_strdup(text);
	home = g_regex_new("(?<![\\w./-])/home/[\\w.-]+", G_REGEX_RAW, 0, NULL);
	return g_regex_replace_literal(home, text, -1, 0, "~", 0, NULL);
}

char *privacy_scrub(const struct dataset *dataset, const char *text)
{
	char *shown = hide_homes(text);
	unsigned int i;

	for (i = 0; i < dataset->aliases->len; i++) {
		g_autofree char *pattern =
			pattern_of(dataset->aliases->pdata[i]);
		g_autoptr(GRegex) regex =
			g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
		g_autofree char *alias = g_strdup_printf("HOST%u", i + 1);
		g_autofree char *before = shown;

		shown = g_regex_replace_literal(regex, before, -1, 0, alias, 0,
						NULL);
	}
	return shown;
}

char *privacy_failure(const struct cell_data *cell, const char *cause)
{
	json_object_object_foreach(cell->saved->settings, key, value) {
		g_autofree char *line =
			g_strndup(json_get_text(value, "", ""), LINE_START);

		if (g_str_has_prefix(line, "run ") && strstr(cause, line))
			return g_strdup_printf(
				"the line of %s failed: see its " REPEAT_HOOKS,
				key);
	}
	if (strstr(cause, "its setup line"))
		return g_strdup(
			"its setup line failed: see its " REPEAT_RECORD);
	return privacy_scrub(cell->row->dataset, cause);
}
