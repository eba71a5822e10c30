// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/report.h"
#include "output/report_parts.h"
#include "output/sections.h"

#define PROFILE_NAMES 20

/* Writes @document under @heading, unless it is empty, and then empties it. */
static void flush(GString *out, const char *heading, GPtrArray *document)
{
	if (document->len && heading)
		html_element(out, "<h2>", heading, "</h2>\n");
	document_to_html(document, out);
	g_ptr_array_set_size(document, 0);
}

void report_dataset(GString *out, const struct dataset *dataset)
{
	g_autofree char *label = conditions_label(dataset);
	g_autofree char *title = g_strconcat(dataset->title, label, NULL);
	g_autoptr(GPtrArray) document = document_new();

	page_open(out, title);
	g_string_append(out, "<header>\n");
	section_heading(document, dataset);
	flush(out, NULL, document);
	g_string_append(out, "</header>\n");

	section_problems(document, dataset);
	section_contrasts(document, dataset);
	section_causes(document, dataset);
	flush(out, "Comparison", document);
	part_metrics(out, dataset);
	part_timelines(out, dataset);
	part_tails(out, dataset);
	section_profiles(document, dataset, PROFILE_NAMES);
	flush(out, "Profiles", document);
	part_environment(out, dataset);
	page_close(out);
}

bool report_sweeps(GString *out, const char *const *paths, size_t count,
		   GError **error)
{
	size_t i;

	page_open(out, "chasectl sweep");
	for (i = 0; i < count; i++) {
		g_autoptr(json_object) sweep = json_load(paths[i], error);

		if (!sweep)
			return false;
		if (!part_sweep(out, sweep, error)) {
			g_prefix_error(error, "%s: ", paths[i]);
			return false;
		}
	}
	page_close(out);
	return true;
}
