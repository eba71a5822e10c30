// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "compare/import/load.h"
#include "compare/output/perfetto.h"
#include "compare/output/save.h"
#include "compare/output/sections.h"

static gboolean perfetto;
static char *output, *case_name, *arm_name, *repeat_number;
static const GOptionEntry options[] = {
	{ "perfetto", 0, 0, G_OPTION_ARG_NONE, &perfetto,
	  "Write the JSON trace format, for Perfetto", NULL },
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "The file to write; - for stdout", "FILE.json" },
	{ "case", 0, 0, G_OPTION_ARG_FILENAME, &case_name,
	  "Take a repeat of this case", "NAME" },
	{ "arm", 0, 0, G_OPTION_ARG_FILENAME, &arm_name,
	  "Take a repeat of this arm", "NAME" },
	{ "repeat", 0, 0, G_OPTION_ARG_STRING, &repeat_number,
	  "Take this repeat, counted from 1", "N" },
	{}
};

/* The first of the @count repeats that have a trace and match the options. */
struct choice {
	const struct repeat *repeat;
	char *title;
	unsigned int count;
};

static void consider(struct choice *choice, const struct cell_data *cell,
		     guint64 number)
{
	const struct repeat *repeat;
	unsigned int under[CONDITIONS], i;

	if ((case_name && strcmp(case_name, cell->row->name) != 0) ||
	    (arm_name && strcmp(arm_name, cell_arm_name(cell)) != 0))
		return;
	for_each_item(repeat, cell->repeats) {
		if (repeat->failure ||
		    (number && number != repeat->index + 1) ||
		    !repeat->outcome.under[CONDITION_TRACED] ||
		    warnings_find(repeat->warnings, "no_trace") ||
		    choice->count++)
			continue;
		for (i = 0; i < CONDITIONS; i++)
			under[i] = repeat->outcome.under[i];
		choice->repeat = repeat;
		choice->title = g_strdup_printf("%s, repeat %u%s",
						cell_name(cell),
						repeat->index + 1,
						conditions_label(under, 1));
	}
}

static bool render(GString *text, const char *dir, guint64 number,
		   GError **error)
{
	g_autoptr(dataset_t) dataset = dataset_load(&dir, 1, NULL, error);
	g_autofree char *title = NULL;
	struct choice choice = {};
	const struct cell_data *cell;

	if (!dataset)
		return false;
	if (!dataset->under[CONDITION_TRACED])
		return lab_fail(
			error,
			"%s has no traced repeat; 'chaselab run --trace' makes them",
			dir);
	for_each_cell_data(cell, dataset)
		consider(&choice, cell, number);
	title = choice.title;
	if (!choice.count)
		return lab_fail(
			error,
			"%s has no such repeat with a trace; 'chaselab compare' shows what it has",
			dir);
	if (choice.count > 1)
		note("taking %s, the first of %u; choose with --case, --arm and --repeat",
		     title, choice.count);
	return perfetto_render(text, choice.repeat, title, error);
}

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	guint64 number = 0;

	if (argc != 1 || !output || !*output)
		return lab_usage(
			error,
			"name one results directory, and the file with -o");
	if (!perfetto)
		return lab_usage(error, "name the format: --perfetto");
	if (repeat_number &&
	    !g_ascii_string_to_unsigned(repeat_number, 10, 1, G_MAXUINT,
					&number, NULL))
		return lab_usage(error,
				 "--repeat takes a number from 1, not '%s'",
				 repeat_number);
	return output_check(output, PERFETTO_START, "exported trace", error) &&
	       render(text, argv[0], number, error) &&
	       output_save(output, text, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "export",
	.operands = "DIR --perfetto -o FILE.json",
	.summary = "Write a traced repeat for Perfetto",
	.example = "chaselab export results --perfetto -o trace.json",
	.options = options,
	.run = run,
};
