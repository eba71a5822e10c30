// SPDX-License-Identifier: GPL-2.0-or-later
/* The rounds of a CSV file, which pair its arms. */
#include <math.h>

#include "import/csv.h"

/* False if a round is no whole number. @any tells whether there are rounds at all. */
static bool read_numbers(GArray *rows, bool *any)
{
	struct sheet_row *row;
	bool numbers = true;

	for_each_element(row, rows) {
		const char *text = row->cells[COLUMN_ROUND];
		guint64 round = ROUND_UNKNOWN;

		*any |= !!*text;
		if (*text)
			numbers &= g_ascii_string_to_unsigned(
				text, 10, 0, ROUND_UNKNOWN - 1, &round, NULL);
		row->round = (unsigned int)round;
	}
	return numbers;
}

/* Whole numbers stand for themselves. Other labels are numbered as they come. */
static void number_rounds(const struct loader *loader)
{
	struct input_history *history = loader->input->history;
	GHashTable *labels = history->labels;
	bool any = false, numbers = read_numbers(loader->sheet.rows, &any);
	struct sheet_row *row;

	if (any && (numbers ? g_hash_table_size(labels) : history->numbers)) {
		dataset_warn(
			loader->dataset, "unpaired",
			"%s is not paired: one file numbers its rounds, and another names them",
			loader->path);
		for_each_element(row, loader->sheet.rows)
			row->round = ROUND_UNKNOWN;
		return;
	}
	history->numbers |= any && numbers;
	for_each_element(row, loader->sheet.rows) {
		const char *label = row->cells[COLUMN_ROUND];

		if (numbers || !*label)
			continue;
		if (!g_hash_table_contains(labels, label))
			g_hash_table_insert(
				labels, g_strdup(label),
				GUINT_TO_POINTER(g_hash_table_size(labels)));
		row->round =
			GPOINTER_TO_UINT(g_hash_table_lookup(labels, label));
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

	number_rounds(loader);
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
