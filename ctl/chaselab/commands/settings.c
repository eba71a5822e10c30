// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab settings: what an experiment file can say. */
#include "commands/command.h"
#include "experiment/setting.h"

#define NAME_COLUMNS 20

static void print_setting(const struct setting *setting)
{
	const char *const *choice;

	printf("%-*s", NAME_COLUMNS, setting->name);
	if (strlen(setting->name) >= NAME_COLUMNS)
		printf("\n%*s", NAME_COLUMNS, "");
	fputs(setting->help, stdout);
	if (setting->fallback)
		printf(" (%s)", setting->fallback);
	for (choice = setting->choices; choice && *choice; choice++)
		printf("%s %s", choice == setting->choices ? ":" : "", *choice);
	putchar('\n');
}

/* @word is a key as in a file, or the form of a family of keys. */
static const struct setting *find(const char *word, GError **error)
{
	g_autofree char *key = setting_tidy_key(word, strlen(word));
	const struct setting *setting;
	const char *nearest;

	for (setting = setting_table; setting->name; setting++)
		if (!strcmp(word, setting->name) ||
		    setting == setting_find(key))
			return setting;
	nearest = setting_nearest(key);
	if (nearest)
		lab_usage(error, "unknown setting '%s'; did you mean '%s'?",
			  word, nearest);
	else
		lab_usage(error, "unknown setting '%s'", word);
	return NULL;
}

static bool run(int argc, char **argv, GError **error)
{
	const struct setting *setting;

	if (!argc)
		for (setting = setting_table; setting->name; setting++)
			print_setting(setting);
	for (; *argv; argv++) {
		setting = find(*argv, error);
		if (!setting)
			return false;
		print_setting(setting);
	}
	return true;
}

static const struct command command COMMAND_ENTRY = {
	.name = "settings",
	.operands = "[SETTING]...",
	.summary = "Explain the settings of an experiment file, with defaults",
	.example = "chaselab settings ple_window placement",
	.more_help = setting_list_names,
	.run = run,
};
