// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An internal command that runs a program with the file systems read-only. It
 * is a step of its own so that it can follow unshare(1) in a command line.
 */
#include <errno.h>
#include <unistd.h>

#include "commands/command.h"
#include "util/readonly.h"

static int run(const struct command *self, int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (argc < 2) {
		lab_usage(&error, "there is no program to run");
		return command_failed(self, error);
	}
	readonly_enter();
	execvp(argv[1], argv + 1);
	lab_fail(&error, "cannot run %s: %s", argv[1], g_strerror(errno));
	return command_failed(self, error);
}

static const struct command command = {
	.name = "read-only",
	.run = run,
};

COMMAND_REGISTER(command);
