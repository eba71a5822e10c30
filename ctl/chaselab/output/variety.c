// SPDX-License-Identifier: GPL-2.0-or-later
/* Says in one line what may differ from arm to arm, or from case to case. */
#include "analysis/facts.h"
#include "output/sections.h"

/* Each group has a fact of the @name, or else @words for it. */
struct subject {
	const struct dataset *dataset;
	const char *name;
	group_words *words;
};

static void add_group(GTree *facts, const struct subject *of,
		      const struct group *group)
{
	g_autofree char *text =
		of->words && group->good ? of->words(group, of->name) : NULL;
	g_autoptr(json_object) value = text ? json_object_new_string(text) :
					      NULL;

	if (of->words)
		facts_add(facts, of->name, value);
	else
		facts_copy(facts, group->facts, of->name);
}

/* The values that it had in one case, or under one arm. */
static GTree *gather(const struct subject *of, bool by_case, unsigned int index)
{
	const struct dataset *dataset = of->dataset;
	unsigned int i,
		count = by_case ? dataset->arms->len : dataset->rows->len;
	GTree *facts = facts_new();

	for (i = 0; i < count; i++) {
		const struct row *row =
			dataset->rows->pdata[by_case ? index : i];

		add_group(facts, of, row->groups->pdata[by_case ? i : index]);
	}
	return facts;
}

static char *list_fact(const struct subject *of, bool by_case, bool *mixed)
{
	const struct dataset *dataset = of->dataset;
	unsigned int i,
		count = by_case ? dataset->rows->len : dataset->arms->len;
	g_autoptr(GString) each = g_string_new(NULL);
	g_autoptr(GTree) all = facts_new();
	const char *name = of->name;
	bool alike = true;

	for (i = 0; i < count; i++) {
		g_autoptr(GTree) facts = gather(of, by_case, i);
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

char *dataset_words(const struct dataset *dataset, group_words *words,
		    const char *argument)
{
	const struct subject of = { dataset, argument, words };
	bool arms_mixed = false, cases_mixed = false;
	g_autofree char *by_arm = list_fact(&of, false, &arms_mixed);
	g_autofree char *by_case = list_fact(&of, true, &cases_mixed);

	return g_strdup(arms_mixed && !cases_mixed ? by_case : by_arm);
}

char *dataset_fact(const struct dataset *dataset, const char *name)
{
	return dataset_words(dataset, NULL, name);
}

void document_tell_each(GPtrArray *document, const struct dataset *dataset,
			const char *label, const GPtrArray *words, bool merge)
{
	bool alike = merge;
	const char *text;
	unsigned int i;

	for_each_item(text, words)
		alike &= !strcmp(text, words->pdata[0]);
	for (i = 0; i < (alike ? MIN(words->len, 1) : words->len); i++) {
		const char *party = alike ? "" : dataset->parties->pdata[i];

		text = words->pdata[i];
		if (*text)
			document_add(document, BLOCK_PARAGRAPH, "%s%s%s: %s",
				     label, *party ? " of " : "", party, text);
	}
}
