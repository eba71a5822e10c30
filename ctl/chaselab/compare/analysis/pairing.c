// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the repeats of an arm are paired with the baseline's, and the pairs. */

#include "compare/analysis/judgement.h"
#include "compare/analysis/sources.h"

static const char *fact_at(const struct repeat *repeat, size_t offset)
{
	return G_STRUCT_MEMBER(const char *, &repeat->host, offset);
}

/* Whether both arms had one value of a fact in some round, and another in another. */
static bool rounds_differ_in(const struct cell_data *cell, size_t offset)
{
	g_autoptr(GHashTable) by_round = g_hash_table_new(NULL, NULL);
	const struct repeat *repeat;
	const char *first = NULL;

	for_each_item(repeat, cell_base(cell)->repeats)
		g_hash_table_insert(by_round, GUINT_TO_POINTER(repeat->index),
				    (char *)fact_at(repeat, offset));
	for_each_item(repeat, cell->repeats) {
		const char *own = fact_at(repeat, offset);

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

void cell_choose_pairing(struct cell_data *cell)
{
	static const size_t facts[] = { offsetof(struct host_record, name),
					offsetof(struct host_record, boot_id),
					offsetof(struct host_record, cpu_model),
					offsetof(struct host_record, kernel) };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(facts) && cell->arm; i++)
		cell->paired |= rounds_differ_in(cell, facts[i]);
}

/* Each round to its value. NULL if one is unknown, or comes twice. */
static GHashTable *by_round(const struct values *values)
{
	g_autoptr(GHashTable) rounds = g_hash_table_new(NULL, NULL);
	double *number = values->numbers ? (void *)values->numbers->data : NULL;
	const struct origin *origin;

	for_each_element(origin, values->origins)
		if (origin->round == ROUND_UNKNOWN ||
		    !g_hash_table_insert(
			    rounds, GUINT_TO_POINTER(origin->round), number++))
			return NULL;
	return g_steal_pointer(&rounds);
}

bool pairs_find(struct pairs *pairs, const struct cell_data *cell,
		const struct measure *measure)
{
	const struct values *values = cell_values(cell, measure);
	g_autoptr(GHashTable) base =
		cell->paired ? by_round(cell_values(cell_base(cell), measure)) :
			       NULL;
	g_autoptr(GHashTable) arm = base ? by_round(values) : NULL;
	const struct origin *origin;

	if (!arm)
		return false;
	pairs->base = g_new(double, g_hash_table_size(arm));
	pairs->arm = g_new(double, g_hash_table_size(arm));
	pairs->origins = g_new(struct origin, g_hash_table_size(arm));
	for_each_element(origin, values->origins) {
		const void *round = GUINT_TO_POINTER(origin->round);
		const double *partner = g_hash_table_lookup(base, round);

		if (!partner)
			continue;
		pairs->base[pairs->n] = *partner;
		pairs->arm[pairs->n] =
			*(double *)g_hash_table_lookup(arm, round);
		pairs->origins[pairs->n++] = *origin;
	}
	return pairs->n >= 2;
}

void pairs_clear(struct pairs *pairs)
{
	g_free(pairs->base);
	g_free(pairs->arm);
	g_free(pairs->origins);
}
