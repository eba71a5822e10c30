// SPDX-License-Identifier: GPL-2.0-or-later
/* The columns whose names the format does not have. They go by what they hold. */

#include "compare/import/sheet.h"

#define LONG_FORM "write a row for each repeat, under the header arm,case,value"

/* Of the variance, and of the values: a label that explains this much matters. */
#define EXPLAINED 0.9
#define MATTERS	  0.1

/* What one column holds. */
struct content {
	unsigned int numbers;
	unsigned int absent;
	bool counts; /* 1 to n, or 0 to n - 1 */
	bool sweeps; /* whole numbers that rise in every row, to more than double */
	bool labels; /* other words in each row, and not dates */
};

static struct content survey(const struct sheet *sheet, unsigned int index)
{
	const struct sheet_row *row, *top = sheet_header(sheet) + 1;
	const char *start = sheet_field(sheet, top, index);
	double first = g_ascii_strtod(start, NULL), last = first - 1;
	struct content in = { .counts = first <= 1, .sweeps = true };
	bool gaps = false;

	for_each_sheet_row(row, sheet) {
		const char *text = sheet_field(sheet, row, index);
		const char *rest = text + strspn(text, "0123456789");
		bool whole = rest > text && (!*rest || !strcmp(rest, ".0") ||
					     !strcmp(rest, ",0"));
		double number = g_ascii_strtod(text, NULL);

		in.numbers += number_is_one(text);
		in.absent += number_is_absent(text);
		in.counts &= whole && number == last + 1;
		in.sweeps &= whole && !*rest && number > last;
		in.labels |= text != start &&
			     text[strspn(text, "0123456789-+/.:TZ ")];
		gaps |= !*text;
		last = number;
	}
	in.counts &= in.numbers > 1 || !index;
	in.sweeps &= in.numbers > 2U + (first > 1) && last > 2 * first;
	in.labels &= !gaps;
	return in;
}

/* A line that is read as one number may have been meant as columns. */
static bool check_single(const struct sheet *sheet)
{
	const char *heading = sheet_field(sheet, sheet_header(sheet), 0);
	bool commas = *heading ?
			      strcspn(heading, ",") < strcspn(heading, "([") :
			      !sheet->input->several;
	const struct sheet_row *row;

	for_each_sheet_row(row, sheet) {
		const char *text = sheet_field(sheet, row, 0);

		if (strpbrk(text, commas ? " ,;|" : " ;|"))
			return sheet_refuse(
				sheet, row->line,
				"'%s' is not clearly one number; give columns headings that are not numbers, or head a single one 'value'",
				text);
	}
	return true;
}

/* These are no lists of repeats, though they look like them. */
static bool check_source(const struct sheet *sheet)
{
	const struct sheet_row *header = sheet_header(sheet);
	const char *first = sheet_field(sheet, header, 0);
	unsigned int i;

	if (!strcmp(first, "command") &&
	    !strcmp(sheet_field(sheet, header, 1), "mean"))
		return sheet_refuse(
			sheet, header->line,
			"hyperfine's CSV has only the summary of each command's runs; give it --export-json");
	for (i = 0; i < header->count; i++)
		if (!strcmp(sheet_field(sheet, header, i), "interval") ||
		    !strcmp(sheet_field(sheet, header, i), "run_id"))
			return sheet_refuse(
				sheet, header->line,
				"these are chasectl's samples or a sweep, and not repeats: save 'chasectl run --csv' for each repeat");
	return sheet->separator != NO_SEPARATOR || check_single(sheet);
}

GArray *columns_find_arms(const struct sheet *sheet)
{
	g_autoptr(GArray) arms =
		g_array_new(FALSE, FALSE, sizeof(unsigned int));
	const struct sheet_row *header = sheet_header(sheet);
	const char *problem = NULL, *name = "";
	unsigned int i, units = 0;

	if (!check_source(sheet))
		return NULL;
	for (i = 0; i < header->count && !problem; i++) {
		struct content in = survey(sheet, i);

		name = sheet_field(sheet, header, i);
		if (sheet_column(name) != COLUMNS ||
		    (in.counts && header->count > 1))
			continue;
		if (!in.numbers && in.labels)
			problem =
				"has other words in each row: head it 'case' if they are what was measured, and 'round' if they are repeats. If they are values, move their unit to the heading";
		else if (!i && in.sweeps && header->count > 1)
			problem =
				"rises from row to row, so the rows may be a sweep and not repeats: head it 'case', or " LONG_FORM;
		else if (in.numbers && arms->len && sheet->input->several)
			problem =
				"is a second column of numbers, where each file is to be one arm: " LONG_FORM;
		else if (in.numbers ||
			 (*name && in.absent == sheet->rows->len - 1 &&
			  *sheet_field(sheet, header + 1, i)))
			g_array_append_val(arms, i);
		units += in.numbers && unit_is_known(name);
	}
	if (units > 1 && units == arms->len)
		problem =
			"is headed by a unit; put that in brackets after the arm's name, as 'base (ms)'";
	if (problem)
		sheet_refuse(sheet, header->line, "the column '%s' %s", name,
			     problem);
	else if (!arms->len)
		sheet_refuse(sheet, header->line,
			     "no column holds numbers: " LONG_FORM);
	return problem || !arms->len ? NULL : g_steal_pointer(&arms);
}

struct mean {
	double sum;
	double count;
};

static void mean_add(GHashTable *means, const void *key, double value)
{
	struct mean *mean = g_hash_table_lookup(means, key) ?:
				    g_new0(struct mean, 1);

	if (!mean->count++)
		g_hash_table_insert(means, (void *)key, mean);
	mean->sum += value;
}

/* @means is of each series. A label that a cell has throughout explains nothing. */
static bool check_ignored(const struct sheet *sheet, const GArray *values,
			  GHashTable *means, unsigned int index)
{
	g_autoptr(GHashTable) labels =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const char *name = sheet_field(sheet, sheet_header(sheet), index);
	double total = 0, between = 0, count = 0;
	bool counts[2] = { true, true }, units = true;
	const struct sheet_value *value;
	const struct mean *mean;
	GHashTableIter each;

	for_each_element(value, values) {
		const char *label = sheet_field(sheet, value->row, index);
		double off;

		mean = g_hash_table_lookup(means, value->series);
		if (!*label)
			return true;
		if (!value->series)
			continue;
		off = g_array_index(value->series, double, value->place) *
			      mean->count / mean->sum -
		      1;
		counts[0] &= g_ascii_strtod(label, NULL) == value->place;
		counts[1] &= g_ascii_strtod(label, NULL) == value->place + 1;
		units = units && unit_is_known(label);
		mean_add(labels, label, off);
		total += off * off;
		count++;
	}
	if (units && g_hash_table_size(labels) > 1)
		return sheet_refuse(
			sheet, sheet_header(sheet)->line,
			"the column '%s' holds units: head it 'unit', or remove it",
			name);
	g_hash_table_iter_init(&each, labels);
	while (g_hash_table_iter_next(&each, NULL, (void **)&mean))
		between += mean->count > 1 ?
				   mean->sum * mean->sum / mean->count :
				   0;
	return counts[0] || counts[1] || !(between > EXPLAINED * total) ||
	       between < MATTERS * MATTERS * count ||
	       sheet_refuse(
		       sheet, sheet_header(sheet)->line,
		       "the column '%s' splits each arm's repeats into sets with values of their own, which one mean would pool: head it 'case' or 'round', or remove it",
		       name);
}

bool columns_check_ignored(const struct sheet *sheet, const GArray *values)
{
	g_autoptr(GHashTable) means =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct sheet_row *header = sheet_header(sheet);
	const struct sheet_value *value;
	unsigned int i;

	/* Rounds say which rows belong together, whatever else differs among them. */
	if (sheet->columns[COLUMN_ROUND] != UINT_MAX)
		return true;
	for_each_element(value, values)
		if (value->series)
			mean_add(means, value->series,
				 g_array_index(value->series, double,
					       value->place));
	for (i = 0; i < header->count; i++)
		if (sheet_column(sheet_field(sheet, header, i)) == COLUMNS &&
		    !check_ignored(sheet, values, means, i))
			return false;
	return true;
}
