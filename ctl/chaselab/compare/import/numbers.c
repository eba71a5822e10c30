// SPDX-License-Identifier: GPL-2.0-or-later
/* Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5 or 1.234,5. */

#include "compare/import/sheet.h"
#include "util/argv.h"

#define DIGITS	   "0123456789"
#define MAX_LENGTH 400
/* Squares and sums of values within this stay finite. */
#define MAX_MAGNITUDE 1e100
/* Half-way, by ratio, between the two readings of 1.020. */
#define HALF_WAY 31.6

enum {
	POINT,
	COMMA
};

/* NAN unless @at is a number with that decimal mark. */
static double read_with(const char *at, int mark)
{
	const char *thousands = mark == POINT ? ", '" : ". '";
	char plain[MAX_LENGTH + 1], *to = plain, *end;
	size_t leading;
	double value;

	if (strnlen(at, MAX_LENGTH) == MAX_LENGTH)
		return NAN;
	if (g_str_has_prefix(at, "\u2212")) {
		*to++ = '-';
		at += strlen("\u2212");
	} else if (*at == '-' || *at == '+') {
		*to++ = *at++;
	}
	leading = strspn(at, DIGITS);
	if (*at == '0' || leading < 1 || leading > 3)
		thousands = "";
	to = mempcpy(to, at, leading);
	for (at += leading;
	     *at && strchr(thousands, *at) && strspn(at + 1, DIGITS) == 3;
	     at += 4)
		to = mempcpy(to, at + 1, 3);
	if (*at == ".,"[mark]) {
		*to++ = '.';
		at++;
	}
	if (at[strspn(at, DIGITS "eE+-")])
		return NAN;
	g_strlcpy(to, at, plain + sizeof(plain) - to);
	value = g_ascii_strtod(plain, &end);
	return end > plain && !*end && fabs(value) <= MAX_MAGNITUDE ? value :
								      NAN;
}

bool number_is_one(const char *text)
{
	return !isnan(read_with(text, POINT)) || !isnan(read_with(text, COMMA));
}

bool number_is_absent(const char *text)
{
	g_autofree char *word = g_ascii_strdown(text, -1);

	return g_strv_contains(ARGV("", "-", "n/a", "#n/a", "na", "nan", "null",
				    "none"),
			       word);
}

/* @largest has the largest number that reads one way, of each case, metric and unit. */
struct reader {
	const struct sheet *sheet;
	bool shown[2]; /* some number can have only that decimal mark */
	GHashTable *largest;
};

static char *key_of(const struct sheet_value *value)
{
	return g_strjoin("\n", value->cells[COLUMN_CASE],
			 value->cells[COLUMN_METRIC], value->cells[COLUMN_UNIT],
			 NULL);
}

static void note_size(const struct reader *reader, struct sheet_value *value)
{
	char *key = key_of(value);
	const struct sheet_value *largest =
		g_hash_table_lookup(reader->largest, key);

	if (largest && fabs(largest->number) > fabs(value->number))
		g_free(key);
	else
		g_hash_table_insert(reader->largest, key, value);
}

/* Leaves NAN for 1.234 and 1,234, whose readings differ a thousandfold. */
static bool read_plain(struct reader *reader, struct sheet_value *value)
{
	const char *text = value->cells[COLUMN_VALUE];
	double point = read_with(text, POINT), comma = read_with(text, COMMA);

	value->number = NAN;
	if (isnan(point) && isnan(comma))
		return number_is_absent(text) ||
		       sheet_refuse(
			       reader->sheet, value->row->line,
			       "the value '%s' is not a number; %s", text,
			       g_ascii_isdigit(*text) ?
				       "a unit belongs in a column 'unit', or in the heading, as 'value (ms)'" :
				       "write n/a for a repeat that failed, and remove rows of totals");
	if (islessgreater(point, comma))
		return true;
	if (point != comma)
		reader->shown[isnan(point) ? COMMA : POINT] = true;
	value->number = isnan(point) ? comma : point;
	reader->sheet->input->marks->plain = fabs(value->number);
	note_size(reader, value);
	return true;
}

/*
 * The file's other numbers show its decimal mark. If none does, it is the one that
 * goes with the separator. A number whose neighbours belie that is refused.
 */
static bool read_ambiguous(const struct reader *reader,
			   struct sheet_value *value)
{
	const char *text = value->cells[COLUMN_VALUE];
	bool shown = reader->shown[POINT] || reader->shown[COMMA];
	int mark = shown ? reader->shown[COMMA] :
			   reader->sheet->separator == ';';
	double number = read_with(text, mark), other = read_with(text, !mark);
	g_autofree char *key = key_of(value);
	const struct sheet_value *beside =
		g_hash_table_lookup(reader->largest, key);
	double size = beside ? fabs(beside->number / number) : NAN;
	bool belied = fabs(number) > fabs(other) ?
			      !shown || size < 1 / HALF_WAY :
			      !shown && size > HALF_WAY;

	value->number = number;
	if (!shown)
		reader->sheet->input->marks->guessed = fabs(number);
	if (!belied && !(reader->shown[POINT] && reader->shown[COMMA]))
		return true;
	return sheet_refuse(
		reader->sheet, value->row->line,
		"'%s' may be %g or %g; write numbers with one decimal mark and no thousands separator, or with a fourth decimal",
		text, read_with(text, POINT), read_with(text, COMMA));
}

bool numbers_read(const struct sheet *sheet, GArray *values)
{
	g_autoptr(GHashTable) largest =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reader reader = { .sheet = sheet, .largest = largest };
	struct marks *marks = sheet->input->marks;
	struct sheet_value *value;

	for_each_element(value, values)
		if (!read_plain(&reader, value))
			return false;
	/* With a decimal comma 1,250 is a fraction, and belies a 1.234 beside it. */
	for_each_element(value, values) {
		if (!isnan(value->number) ||
		    reader.shown[POINT] == reader.shown[COMMA] ||
		    !strchr(value->cells[COLUMN_VALUE],
			    ".,"[reader.shown[COMMA]]))
			continue;
		value->number = read_with(value->cells[COLUMN_VALUE],
					  reader.shown[COMMA]);
		note_size(&reader, value);
	}
	for_each_element(value, values)
		if (isnan(value->number) &&
		    number_is_one(value->cells[COLUMN_VALUE]) &&
		    !read_ambiguous(&reader, value))
			return false;
	marks->point |= reader.shown[POINT];
	/* 1.020 in one file, and 990 in another. */
	return !sheet->input->several || marks->point ||
	       !(fabs(log10(marks->plain / marks->guessed) - 3) < 0.5) ||
	       sheet_refuse(
		       sheet, 1,
		       "a number read as %g may be %g, as another file has %g; write numbers with no thousands separator, or with a fourth decimal",
		       marks->guessed, 1000 * marks->guessed, marks->plain);
}
