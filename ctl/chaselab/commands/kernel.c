// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab kernel: gets a guest kernel ready, without booting it. */
#include <stdio.h>

#include "commands/command.h"
#include "image/kernel.h"
#include "util/loop.h"

static bool run(const struct command *self, int argc, char **argv,
		GError **error)
{
	gboolean no_module = FALSE;
	const GOptionEntry options[] = { { "no-module", 0, 0, G_OPTION_ARG_NONE,
					   &no_module, "Do not build kchase.ko",
					   NULL },
					 {} };
	g_autoptr(kernel_t) kernel = NULL;
	g_autoptr(GBytes) module = NULL;

	if (!command_parse(self, options, &argc, &argv, error))
		return false;
	if (argc > 1)
		return lab_usage(error, "name one kernel, or none");
	loop_catch_signals();
	kernel = kernel_find(argc ? argv[0] : NULL, error);
	if (kernel && !no_module)
		module = kbuild_kchase(kernel, error);
	if (!kernel || (!no_module && !module))
		return false;
	puts(kernel->build_dir);
	return true;
}

static const struct command command COMMAND_ENTRY = {
	.name = "kernel",
	.operands = "[KERNEL]",
	.summary = "Fetch a guest kernel, build the module, print its tree",
	.example = "chaselab kernel 6.12",
	.run = run,
};
