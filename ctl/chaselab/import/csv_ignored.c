// SPDX-License-Identifier: GPL-2.0-or-later
/* A column that is ignored, such as "threads", may tell two cases apart. */
#include <math.h>

#include "import/csv.h"
#include "util/unit.h"

#define NUMBERED(words) \
	"^(" words ")([ _.#-]*(id|no|nr|num|number|index)?\\.?)$"
/* These are meant to differ between repeats. */
#define HARMLESS  \
	NUMBERED( \
		"|#|i|idx|row|run|rep|repeat|repetition|replicate|iter|iteration|trial|attempt|sample|pass|seed|date|day|timestamp|notes?|comments?|remarks?")
#define PLACE NUMBERED("(host|machine|node|server|boot)[ _.-]*(name)?")

/* Sets of values closer than this part of their size may be apart by chance. */
#define SPLIT_GAP 0.2

/* How a column varies among the rows of each arm, case and metric. */
struct spread {
	unsigned int varying; /* the arms in which it does */
	bool splits; /* in each, its levels have several rows, and values of their own */
	unsigned int levels; /* in the whole file */
};

bool sheet_is_harmless(const char *heading)
{
	return g_regex_match_simple(HARMLESS, heading, G_REGEX_CASELESS, 0);
}

bool sheet_is_place(const char *heading)
{
	return g_regex_match_simple(PLACE, heading, G_REGEX_CASELESS, 0);
}

static int by_group(const struct sheet_row *a, const struct sheet_row *b)
{
	static const enum column keys[] = { COLUMN_CASE, COLUMN_METRIC,
					    COLUMN_ARM };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++)
		if (a->cells[keys[i]] != b->cells[keys[i]])
			return strcmp(a->cells[keys[i]], b->cells[keys[i]]);
	return 0;
}

static int by_value(const void *a, const void *b)
{
	const struct sheet_row *left = *(struct sheet_row *const *)a;
	const struct sheet_row *right = *(struct sheet_row *const *)b;

	return by_group(left, right) ?:
				       (left->value > right->value) -
			       (left->value < right->value);
}

static bool is_apart(const struct sheet_row *low, const struct sheet_row *high)
{
	return high->value - low->value > SPLIT_GAP * fabs(high->value);
}

/* @rows are in the order of by_value(). */
static struct spread measure(const struct sheet *sheet, const GPtrArray *rows,
			     unsigned int index)
{
	g_autoptr(GHashTable) in_file = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) in_group = g_hash_table_new(NULL, NULL);
	struct spread spread = { .splits = true };
	unsigned int first, end;

	for (first = 0; first < rows->len; first = end) {
		const char *last = NULL;
		bool splits = true;
		unsigned int run = 0;

		g_hash_table_remove_all(in_group);
		for (end = first;
		     end < rows->len &&
		     !by_group(rows->pdata[first], rows->pdata[end]);
		     end++, run++) {
			const char *cell =
				sheet_field(sheet, rows->pdata[end], index);

			if (cell == last)
				continue;
			splits &= g_hash_table_add(in_group, (char *)cell) &&
				  (!run ||
				   (run > 1 && is_apart(rows->pdata[end - 1],
							rows->pdata[end])));
			g_hash_table_add(in_file, (char *)cell);
			last = cell;
			run = 0;
		}
		if (g_hash_table_size(in_group) > 1) {
			spread.varying++;
			spread.splits &= splits && run > 1;
		}
	}
	spread.levels = g_hash_table_size(in_file);
	return spread;
}

/* The column that the cells of an ignored one would fit, if the file lacks it. */
static const char *looks_like(const struct sheet *sheet, const GPtrArray *rows,
			      unsigned int index)
{
	const struct sheet_row *row, *first = rows->pdata[0];
	const char *one = sheet_field(sheet, first, index);
	bool units = !*first->cells[COLUMN_UNIT] && unit_is_known(one);

	for_each_item(row, rows) {
		const char *cell = sheet_field(sheet, row, index);

		if (!g_ascii_strcasecmp(cell, "lower") &&
		    g_ascii_strcasecmp(row->cells[COLUMN_BETTER], "lower"))
			return "better";
		if (units && cell != one && unit_is_known(cell))
			return "unit";
	}
	return NULL;
}

static bool check_column(struct loader *loader, const GPtrArray *rows,
			 unsigned int index, bool paired, bool one_arm)
{
	const char *name = loader->sheet.ignored->pdata[index];
	bool place = sheet_is_place(name);
	const char *meant = looks_like(&loader->sheet, rows, index);
	struct spread spread;

	if (meant)
		dataset_warn(
			loader->dataset, "ignored_column",
			"the column '%s' is ignored; if it is about the values, name it '%s'",
			name, meant);
	if (meant || (place && paired) || sheet_is_harmless(name))
		return true;
	spread = measure(&loader->sheet, rows, index);
	if (spread.varying > 1 && spread.splits && !place && !paired)
		return lab_fail(
			loader->error,
			"%s: the column '%s' splits each arm's repeats into sets with values of their own, which one mean would pool; make it part of the case, or remove it",
			loader->path, name);
	/* What labels rows comes again in the next arm; another measurement does not. */
	if (spread.varying && (one_arm || 3 * spread.levels <= 2 * rows->len))
		dataset_warn(
			loader->dataset, "ignored_column",
			"rows that differ in the column '%s' are pooled as repeats; %s",
			name,
			place ? "add a column 'round' to pair them" :
				"if it matters, make it part of the case");
	return true;
}

bool csv_check_ignored(struct loader *loader)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	const struct sheet_row *first = (void *)loader->sheet.rows->data;
	bool paired = true, one_arm = true;
	struct sheet_row *row;
	unsigned int i;

	for_each_element(row, loader->sheet.rows) {
		if (isnan(row->value))
			continue;
		g_ptr_array_add(rows, row);
		paired &= row->round != ROUND_UNKNOWN;
		one_arm &= row->cells[COLUMN_ARM] == first->cells[COLUMN_ARM];
	}
	g_ptr_array_sort(rows, by_value);
	for (i = 0; rows->len && i < loader->sheet.ignored->len; i++)
		if (loader->sheet.ignored->pdata[i] &&
		    !check_column(loader, rows, i, paired, one_arm))
			return false;
	return true;
}
