// SPDX-License-Identifier: GPL-2.0-or-later
/* The values of a CSV file, where 1.020 may be 1.02 or 1020. */
#include <math.h>

#include "import/csv.h"

/*
 * Beside a number this many times its size, 1.020 may well be 1020. The first
 * is half-way, by ratio. Arms may really be far apart, so they get more.
 */
#define DOUBT_WITHIN_ARM  31.6
#define DOUBT_ACROSS_ARMS 250

/* A value that gives the size of those near it. */
struct witness {
	double size;
	const struct sheet_row *row;
};

struct reader {
	struct loader *loader;
	unsigned int mark; /* the decimal one; DECIMAL_EITHER if in doubt */
	bool guessed; /* only the separator suggests @mark */
	bool grouped; /* some number surely has thousands separators */
	GHashTable *largest; /* the key of an arm or a metric to a witness */
};

/*
 * The numbers that can be read in only one way settle those that cannot.
 * Failing that, the separator does, but only in favour of the usual pairs: no
 * "1,234" between commas, and no 1.234 between semicolons.
 */
static void choose_mark(struct reader *reader)
{
	const struct sheet *sheet = &reader->loader->sheet;
	unsigned int usual = sheet->separator == ';' ? DECIMAL_COMMA :
						       DECIMAL_POINT;
	const struct sheet_row *row;
	bool unusual = false;

	for_each_element(row, sheet->rows) {
		const char *text = row->cells[COLUMN_VALUE];
		unsigned int marks = decimal_marks(decimal_read(text));

		if (marks == DECIMAL_EITHER) {
			unusual |= !!strchr(text,
					    usual == DECIMAL_COMMA ? '.' : ',');
		} else if (marks) {
			reader->mark |= marks;
			reader->grouped |= !!strchr(
				text, marks == DECIMAL_COMMA ? '.' : ',');
		}
	}
	reader->guessed = !reader->mark;
	if (reader->guessed)
		reader->mark = unusual ? DECIMAL_EITHER : usual;
}

static double value_of(const struct reader *reader, struct decimal number)
{
	if (isnan(number.with_point) ||
	    (decimal_is_ambiguous(number) && reader->mark == DECIMAL_COMMA))
		return number.with_comma;
	return number.with_point;
}

/* Takes over @key. */
static void note_witness(GHashTable *largest, char *key,
			 const struct witness *witness)
{
	const struct witness *known = g_hash_table_lookup(largest, key);

	if (known && known->size >= witness->size)
		g_free(key);
	else
		g_hash_table_insert(largest, key,
				    g_memdup2(witness, sizeof(*witness)));
}

/* Sizes compare only within a unit. Takes over @key. */
static char *with_unit(char *key, const struct sheet_row *row)
{
	g_autofree char *own = key;

	return g_strconcat(own, "\t", row->cells[COLUMN_UNIT], NULL);
}

/* Of the numbers in doubt, those read as fractions bear witness as the least. */
static void note_witnesses(const struct reader *reader)
{
	const struct sheet_row *row;

	for_each_element(row, reader->loader->sheet.rows) {
		struct decimal number = decimal_read(row->cells[COLUMN_VALUE]);
		const struct witness witness = { fabs(value_of(reader, number)),
						 row };

		if (!(witness.size > 0) ||
		    (decimal_is_ambiguous(number) &&
		     witness.size > fmin(fabs(number.with_point),
					 fabs(number.with_comma))))
			continue;
		if (!decimal_is_ambiguous(number))
			note_witness(reader->largest,
				     with_unit(csv_arm_key(row), row),
				     &witness);
		note_witness(reader->largest,
			     with_unit(csv_metric_key(row), row), &witness);
	}
}

static bool refuse_beside(const struct reader *reader,
			  const struct sheet_row *row, struct decimal number,
			  const struct witness *witness)
{
	return refuse(
		reader->loader, row,
		"'%s' may be %g or %g, beside the %s on line %u; write it with no thousands separator, or with a fourth decimal",
		row->cells[COLUMN_VALUE], number.with_point, number.with_comma,
		witness->row->cells[COLUMN_VALUE], witness->row->line);
}

/* @row is read as a fraction; larger numbers beside it may belie that. */
static bool check_fraction(const struct reader *reader,
			   const struct sheet_row *row, struct decimal number)
{
	const struct loader *loader = reader->loader;
	g_autofree char *arm = with_unit(csv_arm_key(row), row);
	g_autofree char *metric = with_unit(csv_metric_key(row), row);
	const struct witness *witness =
		g_hash_table_lookup(reader->largest, arm);
	const char *whose = "its";

	/* No spreadsheet saves a thousands point between commas. */
	if (!reader->guessed && reader->mark == DECIMAL_POINT &&
	    loader->sheet.separator == ',')
		return true;
	if (!witness || witness->size <= DOUBT_WITHIN_ARM * fabs(row->value)) {
		witness = g_hash_table_lookup(reader->largest, metric);
		whose = "another";
		if (decimal_is_ambiguous(
			    decimal_read(witness->row->cells[COLUMN_VALUE])) ||
		    witness->size <= DOUBT_ACROSS_ARMS * fabs(row->value))
			return true;
	} else if (reader->guessed) {
		return refuse_beside(reader, row, number, witness);
	}
	dataset_warn(
		loader->dataset, "doubtful_number",
		"%s:%u: '%s' is read as a decimal fraction, though %s arm has %s; if it is thousands, drop the separator",
		loader->path, row->line, row->cells[COLUMN_VALUE], whose,
		witness->row->cells[COLUMN_VALUE]);
	return true;
}

/* @row is read as thousands, for another's sake that may be from another locale. */
static bool check_thousands(const struct reader *reader,
			    const struct sheet_row *row, struct decimal number)
{
	g_autofree char *metric = with_unit(csv_metric_key(row), row);
	const struct witness *witness =
		g_hash_table_lookup(reader->largest, metric);
	double ratio = witness ? fabs(row->value) / witness->size : NAN;

	if (witness ? ratio <= DOUBT_WITHIN_ARM : reader->grouped)
		return true;
	if (witness && ratio > DOUBT_ACROSS_ARMS && !reader->grouped)
		return refuse_beside(reader, row, number, witness);
	dataset_warn(
		reader->loader->dataset, "doubtful_number",
		"in case '%s', a '%c' before three digits is read as a thousands separator, since other rows have the other decimal mark; if it is not one, use one mark throughout",
		row->cells[COLUMN_CASE],
		reader->mark == DECIMAL_COMMA ? '.' : ',');
	return true;
}

bool sheet_is_absent(const char *text)
{
	static const char *const words[] = { "",     "-",    "n/a",
					     "#n/a", "na",   "nan",
					     "null", "none", NULL };
	g_autofree char *word = g_ascii_strdown(text, -1);

	return g_strv_contains(words, word);
}

static bool read_value(const struct reader *reader, struct sheet_row *row)
{
	const char *text = row->cells[COLUMN_VALUE];
	struct decimal number = decimal_read(text);

	row->value = value_of(reader, number);
	if (isnan(row->value))
		return sheet_is_absent(text) ||
		       refuse(reader->loader, row,
			      "the value '%s' is not a number; a unit belongs in a column 'unit'",
			      text);
	if (!decimal_is_ambiguous(number))
		return true;
	if (reader->mark == DECIMAL_EITHER)
		return refuse(
			reader->loader, row,
			"'%s' may be %g or %g; write numbers with no thousands separator, and with a decimal point between commas or a decimal comma between semicolons",
			text, number.with_point, number.with_comma);
	if (fabs(row->value) >
	    fmin(fabs(number.with_point), fabs(number.with_comma)))
		return check_thousands(reader, row, number);
	return check_fraction(reader, row, number);
}

bool csv_read_values(struct loader *loader)
{
	g_autoptr(GHashTable) largest = csv_table_new(g_free);
	struct reader reader = { .loader = loader, .largest = largest };
	struct sheet_row *row;

	choose_mark(&reader);
	note_witnesses(&reader);
	for_each_element(row, loader->sheet.rows)
		if (!read_value(&reader, row))
			return false;
	return true;
}
