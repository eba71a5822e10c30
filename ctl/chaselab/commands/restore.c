// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "run/host/host.h"

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(GPtrArray) undone = g_ptr_array_new_with_free_func(g_free);
	unsigned int i;
	bool ok;

	if (argc)
		return lab_usage(error, "unexpected argument '%s'", argv[0]);
	ok = host_recover(undone, error);
	for (i = 0; i < undone->len; i++)
		printf("undone: %s\n", (char *)undone->pdata[i]);
	if (ok && !undone->len)
		puts("nothing to restore");
	return ok;
}

static const struct command command COMMAND_ENTRY = {
	.name = "restore",
	.operands = "",
	.summary = "Undo the host changes that a killed run left",
	.example = "sudo chaselab restore",
	.run = run,
};
