// SPDX-License-Identifier: GPL-2.0-or-later
/* A command line for "to repeat". It gets posted, so it names no host and no directory. */

#include "commands/command.h"
#include "results/index.h"
#include "util/argv.h"

static const char *stand_in(const char *option, const char *value)
{
	if (!strcmp(option, "site"))
		return SITE_ALIAS;
	return !strcmp(option, "repo") && *value == '/' ? "REPO" : value;
}

GPtrArray *command_describe(const char *name, const char *path,
			    const GOptionEntry *option,
			    const char *const *left_out)
{
	g_autofree char *file = g_filename_display_basename(path);
	GPtrArray *argv = argv_new();

	argv_extend(argv, ARGV("chaselab", name));
	argv_add(argv, "%s%s", *file == '-' ? "./" : "", file);
	argv_extend(argv, ARGV("-o", "results"));
	for (; option->long_name; option++) {
		const char *key = option->long_name;
		void *value = option->arg_data;

		if (option->short_name == 'o' || g_strv_contains(left_out, key))
			continue;
		if (option->arg == G_OPTION_ARG_NONE && *(gboolean *)value)
			argv_add(argv, "--%s", key);
		else if (option->arg != G_OPTION_ARG_NONE && *(char **)value)
			argv_add(argv, "--%s=%s", key,
				 stand_in(key, *(char **)value));
	}
	return argv;
}
