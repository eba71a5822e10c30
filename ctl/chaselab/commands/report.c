// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "import/load.h"
#include "output/compare.h"
#include "output/save.h"
#include "util/file.h"

/* One that is damaged is still known by its start. */
static bool is_sweep(const char *path)
{
	g_autofree char *head = file_head(path);
	size_t size;
	g_autofree char *text =
		*head == '{' ? file_read(path, JSON_MAX_BYTES, &size, NULL) :
			       NULL;

	return text && g_regex_match_simple("\"(sweep|points)\"\\s*:", text,
					    G_REGEX_RAW, 0);
}

static bool render(GString *page, const char *const *paths, size_t count,
		   GError **error)
{
	g_autoptr(dataset_t) dataset = NULL;

	if (is_sweep(paths[0]))
		return report_sweeps(page, paths, count, error);
	dataset = dataset_load(paths, count, error);
	if (!dataset)
		return false;
	report_dataset(page, dataset);
	compare_warn(dataset);
	return true;
}

static char *output;
static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "The page to write; - for stdout", "FILE.html" },
	{}
};

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(GString) page = g_string_new(NULL);

	if (argc < 1 || !output || !*output)
		return lab_usage(error,
				 "name the results, and the page with -o");
	return ((g_str_has_suffix(output, ".html") &&
		 !g_file_test(output, G_FILE_TEST_IS_SYMLINK)) ||
		output_check(output, "<", "HTML page", error)) &&
	       render(page, (const char *const *)argv, argc, error) &&
	       output_save(output, page, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "report",
	.operands = "DIR... | FILE... -o FILE.html",
	.summary = "Write results as one HTML page, with plots",
	.example = "chaselab report results -o report.html",
	.options = options,
	.run = run,
};
