// SPDX-License-Identifier: GPL-2.0-or-later
/* Failed repeats and warnings. */
#include "output/sections.h"
#include "util/text.h"

#define MAX_CAUSE_CHARS 600

static void list_failures(GPtrArray *document, const struct dataset *dataset,
			  const struct row *row, unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	const struct repeat *repeat;

	for_each_item(repeat, group->repeats) {
		g_autofree char *cause = NULL, *directory = NULL;

		if (!repeat->failure)
			continue;
		cause = text_excerpt(repeat->failure, MAX_CAUSE_CHARS);
		directory = g_path_get_basename(repeat->directory);
		document_add(document, BLOCK_WARNING,
			     "failed, and not counted: %s, repeat %u (%s): %s",
			     name, repeat->index + 1, directory, cause);
	}
}

void section_problems(GPtrArray *document, const struct dataset *dataset)
{
	unsigned int i, arm;

	for (i = 0; i < dataset->rows->len; i++)
		for (arm = 0; arm < dataset->arms->len; arm++)
			list_failures(document, dataset,
				      dataset->rows->pdata[i], arm);
	for (i = 0; i < json_count(dataset->warnings, ""); i++)
		document_add(document, BLOCK_WARNING, "warning: %s",
			     json_get_text(json_at(dataset->warnings, "", i),
					   "text", ""));
}
