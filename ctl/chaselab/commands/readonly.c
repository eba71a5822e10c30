// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An internal command that runs a program with the file systems read-only. It
 * is a step of its own so that it can follow unshare(1) in a command line.
 */
#include <errno.h>
#include <unistd.h>

#include "commands/command.h"
#include "util/readonly.h"

static bool run(const struct command *self G_GNUC_UNUSED, int argc, char **argv,
		GError **error)
{
	if (argc < 2)
		return lab_usage(error, "there is no program to run");
	readonly_enter();
	execvp(argv[1], argv + 1);
	return lab_fail(error, "cannot run %s: %s", argv[1], g_strerror(errno));
}

static const struct command command COMMAND_ENTRY = {
	.name = "read-only",
	.run = run,
};
