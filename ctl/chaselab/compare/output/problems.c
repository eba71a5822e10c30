// SPDX-License-Identifier: GPL-2.0-or-later
/* Failed repeats and warnings. */
#include "compare/output/sections.h"
#include "util/text.h"

#define MAX_CAUSE_CHARS 600

static void list_failures(GPtrArray *document, const struct cell_data *cell)
{
	const struct repeat *repeat;

	for_each_item(repeat, cell->repeats) {
		g_autofree char *cause = NULL, *directory = NULL;

		if (!repeat->failure)
			continue;
		cause = text_excerpt(repeat->failure, MAX_CAUSE_CHARS);
		directory = g_path_get_basename(repeat->directory);
		document_add(
			document, BLOCK_WARNING,
			"failed, and not counted: %s, repeat %u: %s (its files are in %s)",
			cell_name(cell), repeat->index + 1, cause, directory);
	}
}

void section_problems(GPtrArray *document, const struct dataset *dataset)
{
	const struct saved_warning *warning;
	const struct cell_data *cell;

	for_each_cell_data(cell, dataset)
		list_failures(document, cell);
	for_each_element(warning, dataset->warnings)
		document_add(document, BLOCK_WARNING, "warning: %s",
			     warning->text);
}
