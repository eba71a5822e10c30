// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the repeats of an arm are paired with the baseline's. */
#include "analysis/sources.h"

/* Whether both arms had one value of @fact in some round, and another in another. */
static bool rounds_differ_in(const struct group *base,
			     const struct group *group, const char *fact)
{
	g_autoptr(GHashTable) by_round = g_hash_table_new(NULL, NULL);
	const struct repeat *repeat;
	const char *first = NULL;

	for_each_item(repeat, base->repeats)
		g_hash_table_insert(by_round, GUINT_TO_POINTER(repeat->index),
				    (char *)json_get_text(repeat->record, fact,
							  NULL));
	for_each_item(repeat, group->repeats) {
		const char *own = json_get_text(repeat->record, fact, NULL);

		if (!own ||
		    g_strcmp0(own, g_hash_table_lookup(
					   by_round,
					   GUINT_TO_POINTER(repeat->index))))
			continue;
		if (first && strcmp(first, own) != 0)
			return true;
		first = own;
	}
	return false;
}

void row_choose_pairing(const struct row *row)
{
	static const char *const facts[] = { "host.name", "host.boot_id",
					     "host.cpu_model", "host.kernel" };
	unsigned int arm, i;

	for (arm = 1; arm < row->groups->len; arm++) {
		struct group *group = row->groups->pdata[arm];

		for (i = 0; i < ARRAY_SIZE(facts) && !group->paired; i++)
			group->paired = rounds_differ_in(row->groups->pdata[0],
							 group, facts[i]);
	}
}
