// SPDX-License-Identifier: GPL-2.0-or-later
/* The columns whose names the format does not have. They go by what they hold. */

#include "compare/import/sheet.h"

#define LONG_FORM "write a row for each repeat, under the header arm,case,value"

/* Of the variance, and of the values: a label that explains this much matters. */
#define EXPLAINED 0.9
#define MATTERS	  0.1

/* What one column holds. The flags are of the cells that are not empty. */
struct content {
	unsigned int numbers;
	unsigned int absent;
	unsigned int empty;
	bool counts; /* 1 to n */
	bool numbered; /* the same from 0, or in any order, or several times */
	bool sweeps; /* whole numbers that only rise, or only fall, by half or more */
	bool words; /* no number, and no date */
	bool varies;
	bool failed; /* one starts as a number does, or is a spreadsheet's error */
};

static bool is_whole(const char *text)
{
	const char *rest = text + strspn(text, "0123456789");

	return rest > text &&
	       (!*rest || !strcmp(rest, ".0") || !strcmp(rest, ",0"));
}

static struct content survey(const struct sheet *sheet, unsigned int index)
{
	const char *start = sheet_field(sheet, sheet_header(sheet) + 1, index);
	double first = g_ascii_strtod(start, NULL), last = NAN, most = 0;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct content in = {};
	bool steps = first <= 1, distinct, whole = true, rises = true,
	     falls = true;
	const struct sheet_row *row;

	for_each_sheet_row(row, sheet) {
		const char *text = sheet_field(sheet, row, index);
		double number = g_ascii_strtod(text, NULL);
		bool words = text[strspn(text, "0123456789-+/.:TZ ")];

		in.absent += number_is_absent(text);
		in.empty += !*text;
		if (!*text)
			continue;
		in.numbers += number_is_one(text);
		in.words |= words;
		in.varies |= text != start;
		in.failed |= words && strchr("#0123456789", *text);
		whole &= is_whole(text);
		steps &= isnan(last) || number == last + 1 ||
			 (number == first && last > first);
		rises &= !(number < last);
		falls &= !(number > last);
		most = fmax(most, number);
		last = number;
		if (whole)
			g_hash_table_add(seen, (char *)text);
	}
	distinct = g_hash_table_size(seen) == in.numbers;
	steps &= whole && in.numbers > !!index;
	in.counts = steps && distinct && first == 1;
	in.numbered = steps || (whole && distinct && in.numbers > 2 &&
				most <= in.numbers);
	in.sweeps = whole && (rises || falls) && in.numbers > 2 &&
		    most >= 2 * fmin(first, last) && most > 0;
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
				"'%s' is not clearly one number; give columns headings that are not numbers, with any unit in them, or head a single one 'value'",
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

/* A column of words stands among the @arms, or may have been meant for one. */
static bool check_words(const struct sheet *sheet, const GArray *arms,
			unsigned int index, const struct content *in)
{
	const unsigned int *all = (unsigned int *)arms->data;
	const char *name = sheet_field(sheet, sheet_header(sheet), index);
	bool inside = arms->len && index > all[0] && index < all[arms->len - 1];

	if (in->words && !in->empty && in->varies && !in->failed)
		return sheet_refuse(
			sheet, sheet_header(sheet)->line,
			"the column '%s' has other words in each row: head it 'case' if they are what was measured, and 'round' if they are repeats; or remove it",
			name);
	/* Notes on some rows, and dates. */
	if (!*name ||
	    (in->words ? in->empty && !in->failed :
			 !inside && in->absent < sheet->rows->len - 1))
		return true;
	if (in->failed || inside || (in->words && arms->len < 2))
		return sheet_refuse(
			sheet, sheet_header(sheet)->line,
			"the column '%s' has no plain number. If it is an arm, move its unit to the heading, and write n/a for a repeat that failed; if not, head it 'case' or remove it",
			name);
	dataset_warn(sheet->input->dataset, "ignored_column",
		     "%s: the column '%s' has no number, and is left out",
		     sheet->input->path, name);
	return true;
}

/* Adds the column to @arms, unless it is an index. Returns NULL, or what is wrong. */
static const char *add_numbers(const struct sheet *sheet, GArray *arms,
			       unsigned int index, const struct content *in)
{
	const struct sheet_row *header = sheet_header(sheet);

	if (header->count > 1 && (arms->len ? in->counts : in->numbered)) {
		if (arms->len)
			note("%s: the column '%s' counts the rows, and is taken for an index",
			     sheet->input->path,
			     sheet_field(sheet, header, index));
		return in->empty ?
			       "counts the rows, but not all of them: remove rows of totals" :
			       NULL;
	}
	if (!arms->len && in->sweeps && index + 1 < header->count &&
	    !sheet->input->several)
		return "only rises or only falls, so the rows may be a sweep and not repeats: head it 'case', or " LONG_FORM;
	if (arms->len && sheet->input->several)
		return "is a second column of numbers, where each file is to be one arm: " LONG_FORM;
	g_array_append_val(arms, index);
	return NULL;
}

static bool find_arms(const struct sheet *sheet, GArray *arms,
		      struct content *all)
{
	const struct sheet_row *header = sheet_header(sheet);
	unsigned int i, units = 0;

	for (i = 0; i < header->count; i++) {
		const char *name = sheet_field(sheet, header, i), *problem;

		if (sheet_column(name) != COLUMNS)
			continue;
		all[i] = survey(sheet, i);
		/* An arm whose every repeat has failed has n/a for each. */
		all[i].numbers += *name && !all[i].empty &&
				  all[i].absent == sheet->rows->len - 1;
		problem = all[i].numbers ?
				  add_numbers(sheet, arms, i, &all[i]) :
				  NULL;
		if (problem)
			return sheet_refuse(sheet, header->line,
					    "the column '%s' %s", name,
					    problem);
		units += all[i].numbers && unit_is_known(name);
	}
	for (i = 0; i < header->count; i++)
		if (sheet_column(sheet_field(sheet, header, i)) == COLUMNS &&
		    !all[i].numbers && !check_words(sheet, arms, i, &all[i]))
			return false;
	if (units > 1 && units == arms->len)
		return sheet_refuse(
			sheet, header->line,
			"each column is headed by a unit; put that in brackets after the arm's name, as 'base (ms)'");
	return arms->len || sheet_refuse(sheet, header->line,
					 "no column holds numbers: " LONG_FORM);
}

GArray *columns_find_arms(const struct sheet *sheet)
{
	g_autoptr(GArray) arms =
		g_array_new(FALSE, FALSE, sizeof(unsigned int));
	g_autofree struct content *all =
		g_new0(struct content, sheet_header(sheet)->count);

	return check_source(sheet) && find_arms(sheet, arms, all) ?
		       g_steal_pointer(&arms) :
		       NULL;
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
