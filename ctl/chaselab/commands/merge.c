// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "compare/import/load.h"
#include "compare/output/compare.h"
#include "results/merge.h"

static char *output;
static const GOptionEntry options[] = { { "output", 'o', 0,
					  G_OPTION_ARG_FILENAME, &output,
					  "The new results directory", "DIR" },
					{} };

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(GPtrArray) shards =
		g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	g_autoptr(dataset_t) merged = NULL;
	int i;

	if (argc < 1 || !output || !*output || !strcmp(output, "-"))
		return lab_usage(
			error,
			"name the shards' directories, and a new one with -o");
	for (i = 0; i < argc; i++) {
		struct results *shard = results_read(argv[i], error);

		if (!shard)
			return false;
		g_ptr_array_add(shards, shard);
	}
	if (!results_merge(shards, output, error))
		return false;

	/* Reading it back finds the hosts that differ, and missing repeats. */
	merged = dataset_load((const char *const *)&output, 1, NULL, error);
	if (merged)
		compare_warn(merged);
	return merged != NULL;
}

static const struct command command COMMAND_ENTRY = {
	.name = "merge",
	.operands = "DIR... -o DIR",
	.summary = "Join the shards of one experiment",
	.example = "chaselab merge shard1 shard2 -o results",
	.options = options,
	.run = run,
};
