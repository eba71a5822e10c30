// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/command.h"
#include "commands/judging.h"
#include "compare/import/load.h"
#include "compare/output/compare.h"
#include "compare/output/save.h"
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

static char *output;
static struct judging_options given;
static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "The page to write; - for stdout", "FILE.html" },
	METRIC_OPTION(given),
	BETTER_OPTION(given),
	{}
};

/* A page of nothing but failures is written too: it says why they failed. */
static bool write_page(const char *const *paths, size_t count, GError **error)
{
	g_autoptr(GString) page = g_string_new(NULL);
	g_autoptr(dataset_t) dataset = NULL;

	if (is_sweep(paths[0]))
		return report_sweeps(page, paths, count, error) &&
		       output_save(output, page, error);
	dataset = dataset_load(paths, count, &given.judging, error);
	if (!dataset)
		return false;
	report_dataset(page, dataset);
	compare_warn(dataset);
	return output_save(output, page, error) &&
	       compare_check_any(dataset, error);
}

static bool run(int argc, char **argv, GError **error)
{
	if (argc < 1 || !output || !*output)
		return lab_usage(error,
				 "name the results, and the page with -o");
	return judging_parse(&given, error) &&
	       ((g_str_has_suffix(output, ".html") &&
		 !g_file_test(output, G_FILE_TEST_IS_SYMLINK)) ||
		output_check(output, "<", "HTML page", error)) &&
	       write_page((const char *const *)argv, argc, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "report",
	.operands = "DIR... | FILE... -o FILE.html",
	.summary = "Write results as one HTML page, with plots",
	.example = "chaselab report results -o report.html",
	.options = options,
	.run = run,
};
