// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/gate.h"
#include "import/load.h"
#include "output/compare.h"
#include "output/sections.h"
#include "util/error.h"

#define PROFILE_NAMES 10

void section_comparison(GPtrArray *document, const struct dataset *dataset)
{
	section_contrasts(document, dataset);
	section_verdicts(document, dataset);
	section_digests(document, dataset);
	section_losses(document, dataset);
	section_events(document, dataset);
	section_costs(document, dataset);
	section_leads(document, dataset);
}

static void render_document(const struct dataset *dataset,
			    enum compare_form form, GString *out)
{
	g_autoptr(GPtrArray) document = document_new();

	section_heading(document, dataset);
	if (form == COMPARE_MATRIX || form == COMPARE_MARKDOWN_MATRIX) {
		section_matrix(document, dataset);
		section_verdicts(document, dataset);
	} else {
		section_comparison(document, dataset);
		section_profiles(document, dataset, PROFILE_NAMES);
	}
	section_setup(document, dataset);
	section_problems(document, dataset);
	if (form == COMPARE_MARKDOWN || form == COMPARE_MARKDOWN_MATRIX)
		document_to_markdown(document, out);
	else
		document_to_mail(document, out);
}

void compare_render(const struct dataset *dataset, enum compare_form form,
		    GString *out)
{
	g_autoptr(json_object) root = NULL;

	if (form == COMPARE_JSON) {
		root = export_json(dataset);
		g_string_append_printf(out, "%s\n", json_pretty(root));
	} else if (form == COMPARE_CSV) {
		export_csv(dataset, out);
	} else {
		render_document(dataset, form, out);
	}
}

void compare_warn(const struct dataset *dataset)
{
	g_autoptr(GPtrArray) document = document_new();
	const struct block *block;

	section_problems(document, dataset);
	for_each_item(block, document)
		fprintf(stderr, "chaselab: %s\n", block->text);
}

static bool outputs_are_one(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

bool compare_paths(const char *const *paths, size_t count,
		   const struct compare_options *options, GError **error)
{
	g_autoptr(dataset_t) dataset = dataset_load(paths, count, error);
	g_autoptr(GString) out = g_string_new(NULL);
	enum compare_form form = options->form;

	if (!dataset || (options->metrics &&
			 !dataset_choose(dataset, options->metrics, error)))
		return false;
	compare_render(dataset, form, out);
	fputs(out->str, stdout);
	fflush(stdout);

	/* A table carries its warnings into the mail; don't show them twice. */
	if (form == COMPARE_JSON || form == COMPARE_CSV || !outputs_are_one())
		compare_warn(dataset);
	if (!dataset->good)
		return lab_fail(error,
				"nothing to compare: no repeat has a result");
	return !options->gate_pct ||
	       gate_check(dataset, *options->gate_pct, error);
}
