// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "host/host.h"

static int restore(const struct command *self, int argc, char **argv)
{
	g_autoptr(GPtrArray) undone = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	unsigned int i;

	if (!command_parse(self, NULL, &argc, &argv, &error))
		return command_failed(self, error);
	if (argc) {
		lab_usage(&error, "unexpected argument '%s'", argv[0]);
		return command_failed(self, error);
	}
	host_recover(undone, &error);
	for (i = 0; i < undone->len; i++)
		printf("undone: %s\n", (char *)undone->pdata[i]);
	if (error)
		return command_failed(self, error);
	if (!undone->len)
		puts("nothing to restore");
	return STATUS_OK;
}

static const struct command command = {
	.name = "restore",
	.operands = "",
	.summary = "Undo the host changes that a killed run left",
	.example = "sudo chaselab restore",
	.run = restore,
};

COMMAND_REGISTER(command);
