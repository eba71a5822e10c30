// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab plan: what an experiment would do, and what this host lacks for it. */
#include "commands/command.h"
#include "runner/plan.h"

static bool plan(const char *path, const char *shard_text, bool nested,
		 GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;
	struct shard shard = SHARD_WHOLE;

	if (shard_text && !shard_parse(shard_text, &shard, error))
		return false;
	experiment = experiment_load(path, error);
	return experiment && plan_print(experiment, shard, nested, error);
}

static int run(const struct command *self, int argc, char **argv)
{
	g_autofree char *shard = NULL;
	gboolean nested = FALSE;
	const GOptionEntry options[] = {
		{ "nested", 0, 0, G_OPTION_ARG_NONE, &nested,
		  "Plan for the nested host", NULL },
		{ "shard", 0, 0, G_OPTION_ARG_STRING, &shard,
		  "Plan only this share of the repeats", "I/N" },
		{}
	};
	g_autoptr(GError) error = NULL;

	if (command_parse(self, options, &argc, &argv, &error)) {
		if (argc != 1)
			lab_usage(&error, "name one experiment file");
		else if (plan(argv[0], shard, nested, &error))
			return STATUS_OK;
	}
	return command_failed(self, error);
}

static const struct command command = {
	.name = "plan",
	.operands = "FILE",
	.summary = "Show an experiment's boots, host changes, time and memory",
	.example = "chaselab plan ple.ini",
	.run = run,
};

COMMAND_REGISTER(command);
