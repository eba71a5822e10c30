// SPDX-License-Identifier: GPL-2.0-or-later
/* What stands above and below the tables: circumstances, failures, warnings. */
#include "analysis/facts.h"
#include "output/sections.h"
#include "util/text.h"

#define MAX_CAUSE_CHARS 600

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

/* The values that @name had in one case, or under one arm. */
static GTree *gather(const struct dataset *dataset, const char *name,
		     bool by_case, unsigned int index)
{
	unsigned int i,
		count = by_case ? dataset->arms->len : dataset->rows->len;
	GTree *facts = facts_new();

	for (i = 0; i < count; i++) {
		const struct row *row =
			dataset->rows->pdata[by_case ? index : i];
		const struct group *group =
			row->groups->pdata[by_case ? i : index];

		facts_copy(facts, group->facts, name);
	}
	return facts;
}

/* "pv (a), native (b)", or just "pv" if all are alike. NULL if none knows it. */
static char *list_fact(const struct dataset *dataset, const char *name,
		       bool by_case, bool *mixed)
{
	unsigned int i,
		count = by_case ? dataset->rows->len : dataset->arms->len;
	g_autoptr(GString) each = g_string_new(NULL);
	g_autoptr(GTree) all = facts_new();
	bool alike = true;

	for (i = 0; i < count; i++) {
		g_autoptr(GTree) facts = gather(dataset, name, by_case, i);
		g_autofree char *value = facts_text(facts, name);
		const struct row *row = by_case ? dataset->rows->pdata[i] :
						  NULL;

		if (!facts_count(facts, name))
			continue;
		*mixed |= facts_count(facts, name) > 1;
		alike &= !each->len || facts_agree(facts, all, name);
		facts_merge(all, facts);
		g_string_append_printf(
			each, "%s%s (%s)", each->len ? ", " : "", value,
			row ? row->name : (char *)dataset->arms->pdata[i]);
	}
	if (!facts_known(all, name))
		return NULL;
	return alike ? facts_text(all, name) : g_strdup(each->str);
}

static char *describe_fact(const struct dataset *dataset, const char *name)
{
	bool arms_mixed = false, cases_mixed = false;
	g_autofree char *by_arm = list_fact(dataset, name, false, &arms_mixed);
	g_autofree char *by_case = list_fact(dataset, name, true, &cases_mixed);

	return g_strdup(arms_mixed && !cases_mixed ? by_case : by_arm);
}

void section_heading(GPtrArray *document, const struct dataset *dataset)
{
	static const char *const shown[][2] = {
		{ "setting.job", "job" },
		{ "setting.command", "command" },
		{ "host.cpu_model", "host CPU" },
		{ "host.kernel", "host kernel" },
		{ "guest.kernel", "guest kernel" },
		{ "guest.lock_mode", "lock mode" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(shown); i++) {
		g_autofree char *value = describe_fact(dataset, shown[i][0]);

		if (value)
			document_add(document, BLOCK_PARAGRAPH, "%s: %s",
				     shown[i][1], value);
	}
	if (dataset->under[CONDITION_NESTED])
		document_add(
			document, BLOCK_PARAGRAPH,
			"nested: the KVM host was emulated; these are not figures of hardware");
	else if (dataset->under[CONDITION_EMULATED])
		document_add(
			document, BLOCK_PARAGRAPH,
			"emulated: the CPUs were QEMU's; these are not figures of hardware");
}

static void list_failures(GPtrArray *document, const struct dataset *dataset,
			  const struct row *row, unsigned int arm)
{
	const struct group *group = row->groups->pdata[arm];
	g_autofree char *name = dataset_group_name(dataset, row, arm);
	const struct repeat *repeat;

	for_each_item(repeat, group->repeats) {
		g_autofree char *cause = NULL, *folder = NULL;

		if (!repeat->failure)
			continue;
		cause = text_excerpt(repeat->failure, MAX_CAUSE_CHARS);
		folder = g_path_get_basename(repeat->folder);
		document_add(document, BLOCK_WARNING,
			     "failed, and not counted: %s, repeat %u (%s): %s",
			     name, repeat->index + 1, folder, cause);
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
