// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "commands/command.h"

bool command_parse(const struct command *self, const GOptionEntry *options,
		   int *argc, char ***argv, GError **error)
{
	g_autofree char *name = g_strconcat("chaselab ", self->name, NULL);
	g_autofree char *example = NULL;
	g_autoptr(GOptionContext) context = NULL;
	g_autoptr(GError) cause = NULL;
	int i;

	example = g_strconcat("Example:\n  ", self->example, NULL);
	context = g_option_context_new(self->operands);
	g_set_prgname(name);
	g_option_context_set_summary(context, self->summary);
	g_option_context_set_description(context, example);
	if (options)
		g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, argc, argv, &cause))
		return lab_usage(error, "%s", cause->message);

	(*argc)--;
	(*argv)++;
	/* GLib leaves the "--" in place when an operand looks like an option. */
	for (i = 0; i < *argc; i++) {
		if (strcmp((*argv)[i], "--") != 0)
			continue;
		memmove(*argv + i, *argv + i + 1, (*argc - i) * sizeof(char *));
		(*argc)--;
		break;
	}
	return true;
}
