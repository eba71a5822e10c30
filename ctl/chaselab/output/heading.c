// SPDX-License-Identifier: GPL-2.0-or-later
/* What ran and how, above the tables and in their titles. */
#include "analysis/figures.h"
#include "output/sections.h"
#include "util/argv.h"

static char *label_of(const unsigned int under[CONDITIONS],
		      unsigned int repeats)
{
	GString *label = g_string_new(NULL);
	unsigned int i;

	for (i = 0; i < CONDITIONS; i++)
		if (under[i])
			g_string_append_printf(
				label, "%s%s%s", label->len ? ", " : " [",
				under[i] < repeats ? "partly " : "",
				condition_names[i].label);
	if (label->len)
		g_string_append_c(label, ']');
	return g_string_free(label, FALSE);
}

char *conditions_label(const struct dataset *dataset)
{
	return label_of(dataset->under, dataset->good);
}

char *conditions_of_repeat(const struct group *group,
			   const struct repeat *repeat)
{
	unsigned int under[CONDITIONS], i;

	/* An emulated host of the user's own shows only in the guests' files. */
	for (i = 0; i < CONDITIONS; i++)
		under[i] =
			json_get_bool(repeat->record, condition_names[i].key) ||
			(!repeat->failure && group->under[i] == group->good);
	return label_of(under, 1);
}

static void tell(GPtrArray *document, const struct dataset *dataset,
		 const char *fact, const char *label)
{
	g_autofree char *value = dataset_fact(dataset, fact);

	if (value)
		document_add(document, BLOCK_PARAGRAPH, "%s: %s", label, value);
}

/* The facts are @family.GROUP.@name. */
static void tell_each(GPtrArray *document, const struct dataset *dataset,
		      const char *family, const char *name, const char *label)
{
	g_autoptr(GPtrArray) words = argv_new();
	const char *party;

	for_each_item(party, dataset->parties) {
		g_autofree char *part = part_new(party, 0);
		g_autofree char *fact =
			g_strconcat(family, ".", part, name, NULL);

		g_ptr_array_add(words,
				dataset_fact(dataset, fact) ?: g_strdup(""));
	}
	document_tell_each(document, dataset, label, words,
			   !strcmp(family, "guest"));
}

void section_heading(GPtrArray *document, const struct dataset *dataset)
{
	tell_each(document, dataset, "setting", "job", "job");
	tell_each(document, dataset, "setting", "command", "command");
	tell(document, dataset, "host.cpu_model", "host CPU");
	tell(document, dataset, "host.kernel", "host kernel");
	tell_each(document, dataset, "guest", "kernel", "guest kernel");
	tell_each(document, dataset, "guest", "lock_mode", "lock mode");
	if (dataset->under[CONDITION_NESTED])
		document_add(
			document, BLOCK_PARAGRAPH,
			"nested: the KVM host was emulated; these are not figures of hardware");
	else if (dataset->under[CONDITION_EMULATED])
		document_add(
			document, BLOCK_PARAGRAPH,
			"emulated: the CPUs were QEMU's; these are not figures of hardware");
}
