// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "commands/judging.h"
#include "compare/import/load.h"
#include "compare/output/compare.h"

static gboolean json, csv, markdown, matrix;
static struct judging_options given;
static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print every metric as JSON",
	  NULL },
	{ "csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print every metric as CSV",
	  NULL },
	{ "markdown", 0, 0, G_OPTION_ARG_NONE, &markdown,
	  "Print the tables as Markdown", NULL },
	{ "matrix", 0, 0, G_OPTION_ARG_NONE, &matrix,
	  "Print one table: a row for each case, a column for each arm", NULL },
	METRIC_OPTION(given),
	BETTER_OPTION(given),
	GATE_OPTION(given),
	{}
};

static bool run(int argc, char **argv, GError **error)
{
	enum compare_form form = COMPARE_TEXT;
	g_autoptr(dataset_t) dataset = NULL;

	if (json + csv + markdown > 1)
		return lab_usage(error,
				 "choose one of --json, --csv and --markdown");
	if (matrix && (json || csv))
		return lab_usage(
			error,
			"--matrix is a table, and goes with neither --json nor --csv");
	if (argc < 1)
		return lab_usage(error, "name results directories, or files");
	if (json)
		form = COMPARE_JSON;
	else if (csv)
		form = COMPARE_CSV;
	else if (markdown)
		form = matrix ? COMPARE_MARKDOWN_MATRIX : COMPARE_MARKDOWN;
	else if (matrix)
		form = COMPARE_MATRIX;
	if (judging_parse(&given, error))
		dataset = dataset_load((const char *const *)argv, argc,
				       &given.judging, error);
	return dataset && compare_print(dataset, form, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "compare",
	.operands = "DIR... | FILE...",
	.summary = "Print each arm against the baseline, in a table for a mail",
	.example = "chaselab compare results/before results/after",
	.options = options,
	.run = run,
};
