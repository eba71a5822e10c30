// SPDX-License-Identifier: GPL-2.0-or-later
/* The rounds of a CSV file, which pair its arms. */
#include <math.h>

#include "import/csv.h"

/* Across files, labels get numbers that no round has of its own. */
#define FIRST_LABEL (1U << 31)

static bool read_number(struct sheet_row *row)
{
	guint64 round = ROUND_UNKNOWN;
	bool ok = !*row->cells[COLUMN_ROUND] ||
		  g_ascii_string_to_unsigned(row->cells[COLUMN_ROUND], 10, 0,
					     ROUND_UNKNOWN - 1, &round, NULL);

	row->round = (unsigned int)round;
	return ok;
}

/* Whole numbers stand for themselves. Other labels are numbered as they come. */
static void number_rounds(const struct input *input, GArray *rows)
{
	struct sheet_row *row;
	bool numbers = true;

	for_each_element(row, rows)
		numbers &= read_number(row);
	for_each_element(row, rows) {
		const char *label = row->cells[COLUMN_ROUND];

		if (!*label || (input->several ? read_number(row) : numbers))
			continue;
		if (!g_hash_table_contains(input->rounds, label))
			g_hash_table_insert(input->rounds, g_strdup(label),
					    GUINT_TO_POINTER(g_hash_table_size(
						    input->rounds)));
		row->round = GPOINTER_TO_UINT(g_hash_table_lookup(input->rounds,
								  label)) +
			     (input->several ? FIRST_LABEL : 0);
	}
}

/* Returns an earlier row that rules pairing out, or NULL. */
static const struct sheet_row *find_rival(GHashTable *seen,
					  const struct sheet_row *row)
{
	g_autofree char *arm = csv_arm_key(row);
	char *key = g_strdup_printf("%s\n%u", arm, row->round);
	const struct sheet_row *twin = g_hash_table_lookup(seen, key);
	const struct sheet_row *last =
		g_hash_table_lookup(seen, row->cells[COLUMN_CASE]);

	g_hash_table_insert(seen, key, (void *)row);
	g_hash_table_insert(seen, g_strdup(row->cells[COLUMN_CASE]),
			    (void *)row);
	if (last &&
	    (last->round == ROUND_UNKNOWN) != (row->round == ROUND_UNKNOWN))
		return last;
	return row->round == ROUND_UNKNOWN ? NULL : twin;
}

void csv_read_rounds(struct loader *loader)
{
	g_autoptr(GHashTable) unpaired = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) seen = csv_table_new(NULL);
	struct sheet_row *row;

	number_rounds(loader->input, loader->sheet.rows);
	for_each_element(row, loader->sheet.rows) {
		const struct sheet_row *rival =
			isnan(row->value) ? NULL : find_rival(seen, row);

		if (rival &&
		    g_hash_table_add(unpaired, (char *)row->cells[COLUMN_CASE]))
			dataset_warn(
				loader->dataset, "unpaired",
				"case '%s' is not paired: lines %u and %u %s",
				row->cells[COLUMN_CASE], rival->line, row->line,
				rival->round == row->round ?
					"give one arm the same round" :
					"do not both give a round");
	}
	for_each_element(row, loader->sheet.rows)
		if (g_hash_table_contains(unpaired, row->cells[COLUMN_CASE]))
			row->round = ROUND_UNKNOWN;
}
