// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from a CSV file of another tool's results. */
#include <math.h>

#include "analysis/sheet.h"
#include "analysis/sources.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_NAME_CHARS 200
/* Each arm gets a mean of each metric, so a sparse file can ask for millions. */
#define MAX_MEANS 50000
/*
 * Beside a whole number this many times its size, 1.020 may well be 1020. The
 * first is half-way, by ratio. Arms may really be far apart, so they get more.
 */
#define DOUBT_WITHIN_ARM  31.6
#define DOUBT_ACROSS_ARMS 250

/* A value with no mark in it, such as 990. */
struct whole {
	double size;
	const struct sheet_row *row;
};

struct loader {
	const char *path;
	struct sheet sheet;
	struct dataset *dataset;
	/* The decimal mark that the file uses; DECIMAL_EITHER if in doubt. */
	unsigned int mark;
	/* If only the separator suggests @mark: a key to its largest whole. */
	GHashTable *wholes;
	/* For each column, a folded name to its first spelling. */
	GHashTable *spellings[COLUMNS];
	/* "case\nmetric" to the row that says which way is better. */
	GHashTable *directions;
	unsigned int metrics; /* of all cases */
	GError **error;
};

#define refuse(loader, row, ...) \
	lab_fail_at((loader)->error, (loader)->path, (row)->line, __VA_ARGS__)

static struct sheet_row *row_at(const struct loader *loader, unsigned int index)
{
	return &g_array_index(loader->sheet.rows, struct sheet_row, index);
}

/* "Base" and "base" are one arm. */
static bool settle_name(struct loader *loader, struct sheet_row *row,
			enum column column, const char *fallback)
{
	const char *name = *row->cells[column] ? row->cells[column] : fallback;
	g_autofree char *folded = NULL;
	char *key;

	if (!name)
		return refuse(loader, row, "the %s is empty",
			      column == COLUMN_ARM ? "arm" : "case");
	if (g_utf8_strlen(name, -1) > MAX_NAME_CHARS)
		return refuse(loader, row,
			      "the limit is %d characters in a name",
			      MAX_NAME_CHARS);
	folded = g_utf8_casefold(name, -1);
	key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
	row->cells[column] =
		g_hash_table_lookup(loader->spellings[column], key) ?: name;
	g_hash_table_insert(loader->spellings[column], key,
			    (char *)row->cells[column]);
	return true;
}

static char *direction_key(const struct sheet_row *row)
{
	return g_strconcat(row->cells[COLUMN_CASE], "\n",
			   row->cells[COLUMN_METRIC], NULL);
}

static char *arm_key(const struct sheet_row *row)
{
	return g_strconcat(row->cells[COLUMN_CASE], "\n",
			   row->cells[COLUMN_METRIC], "\n",
			   row->cells[COLUMN_ARM], NULL);
}

static bool says_lower(const struct sheet_row *row)
{
	return row && !g_ascii_strcasecmp(row->cells[COLUMN_BETTER], "lower");
}

/* One row may speak for all of its case and metric. */
static bool note_direction(struct loader *loader, struct sheet_row *row)
{
	const char *better = row->cells[COLUMN_BETTER];
	g_autofree char *key = direction_key(row);
	const struct sheet_row *first =
		g_hash_table_lookup(loader->directions, key);

	if (!*better)
		return true;
	if (!says_lower(row) && g_ascii_strcasecmp(better, "higher"))
		return refuse(loader, row,
			      "better is '%s', and must be higher or lower",
			      better);
	if (!first)
		g_hash_table_insert(loader->directions, g_steal_pointer(&key),
				    row);
	else if (says_lower(first) != says_lower(row))
		return refuse(loader, row,
			      "better is '%s' here and '%s' on line %u", better,
			      first->cells[COLUMN_BETTER], first->line);
	return true;
}

/* Takes over @key. */
static void note_whole(GHashTable *wholes, char *key, const struct whole *whole)
{
	const struct whole *known = g_hash_table_lookup(wholes, key);

	if (known && known->size >= whole->size)
		g_free(key);
	else
		g_hash_table_insert(wholes, key,
				    g_memdup2(whole, sizeof(*whole)));
}

static void note_wholes(const struct loader *loader)
{
	unsigned int i;

	for (i = 0; i < loader->sheet.rows->len; i++) {
		const struct sheet_row *row = row_at(loader, i);
		struct decimal number = decimal_read(row->cells[COLUMN_VALUE]);
		const struct whole whole = { fabs(number.with_point), row };

		if (number.with_point != number.with_comma)
			continue;
		note_whole(loader->wholes, arm_key(row), &whole);
		note_whole(loader->wholes, direction_key(row), &whole);
	}
}

/*
 * The numbers that can be read in only one way settle those that cannot.
 * Failing that, the separator does, but only in favour of the usual pairs: no
 * "1,234" between commas, and no 1.234 between semicolons.
 */
static unsigned int choose_mark(const struct loader *loader)
{
	unsigned int usual = loader->sheet.separator == ';' ? DECIMAL_COMMA :
							      DECIMAL_POINT;
	unsigned int i, seen = 0;
	bool unusual = false;

	for (i = 0; i < loader->sheet.rows->len; i++) {
		const char *text = row_at(loader, i)->cells[COLUMN_VALUE];
		struct decimal number = decimal_read(text);

		if (decimal_marks(number) != DECIMAL_EITHER)
			seen |= decimal_marks(number);
		else if (strchr(text, usual == DECIMAL_COMMA ? '.' : ','))
			unusual = true;
	}
	if (seen)
		return seen;
	note_wholes(loader);
	return unusual ? DECIMAL_EITHER : usual;
}

static bool is_absent(const char *text)
{
	static const char *const words[] = { "",     "-",    "n/a",
					     "#n/a", "na",   "nan",
					     "null", "none", NULL };
	g_autofree char *word = g_ascii_strdown(text, -1);

	return g_strv_contains(words, word);
}

/* The separator's guess is the small reading of @number; others may belie it. */
static bool check_guess(const struct loader *loader,
			const struct sheet_row *row, struct decimal number)
{
	double small = fmin(fabs(number.with_point), fabs(number.with_comma));
	g_autofree char *in_arm = arm_key(row), *in_case = direction_key(row);
	const struct whole *whole = g_hash_table_lookup(loader->wholes, in_arm);

	if (whole && whole->size > DOUBT_WITHIN_ARM * small)
		return refuse(
			loader, row,
			"'%s' may be %g or %g, beside the %s on line %u; write it with no thousands separator, or with a fourth decimal",
			row->cells[COLUMN_VALUE], number.with_point,
			number.with_comma, whole->row->cells[COLUMN_VALUE],
			whole->row->line);
	whole = g_hash_table_lookup(loader->wholes, in_case);
	if (whole && whole->size > DOUBT_ACROSS_ARMS * small)
		dataset_warn(
			loader->dataset, "doubtful_number",
			"%s:%u: '%s' is read as a decimal fraction, though another arm has %s; if it is thousands, drop the separator",
			loader->path, row->line, row->cells[COLUMN_VALUE],
			whole->row->cells[COLUMN_VALUE]);
	return true;
}

static bool read_value(const struct loader *loader, const struct sheet_row *row,
		       double *value)
{
	const char *text = row->cells[COLUMN_VALUE];
	struct decimal number = decimal_read(text);

	if (!decimal_marks(number))
		return refuse(loader, row, "the value '%s' is not a number",
			      text);
	if (decimal_is_ambiguous(number) && loader->mark == DECIMAL_EITHER)
		return refuse(
			loader, row,
			"'%s' may be %g or %g; write numbers with no thousands separator, and with a decimal point between commas or a decimal comma between semicolons",
			text, number.with_point, number.with_comma);
	if (decimal_is_ambiguous(number) && !check_guess(loader, row, number))
		return false;
	if (isnan(number.with_point) ||
	    (decimal_is_ambiguous(number) && loader->mark == DECIMAL_COMMA))
		*value = number.with_comma;
	else
		*value = number.with_point;
	return true;
}

static bool add_row(struct loader *loader, const struct sheet_row *row)
{
	g_autofree char *key = direction_key(row);
	bool lower = says_lower(g_hash_table_lookup(loader->directions, key));
	const struct metric metric = {
		.name = (char *)row->cells[COLUMN_METRIC],
		.unit = "",
		.better = lower ? BETTER_LOWER : BETTER_HIGHER,
		.headline = true
	};
	g_autoptr(GError) problem = NULL;
	struct row *target = NULL;
	struct group *group;
	unsigned int known;
	double value = 0;

	group = dataset_place(loader->dataset, row->cells[COLUMN_CASE],
			      row->cells[COLUMN_ARM], &target, &problem);
	if (!group)
		return refuse(loader, row, "%s", problem->message);
	if (is_absent(row->cells[COLUMN_VALUE])) {
		dataset_warn(loader->dataset, "no_value",
			     "%s:%u: no value, so this repeat is left out",
			     loader->path, row->line);
		return true;
	}
	if (!read_value(loader, row, &value))
		return false;
	known = target->metrics->len;
	if (!row_add_value(target, group, &metric, value,
			   (struct origin){ ROUND_UNKNOWN, row->line },
			   &problem))
		return refuse(loader, row, "%s", problem->message);
	loader->metrics += target->metrics->len - known;
	if (loader->metrics * loader->dataset->arms->len > MAX_MEANS)
		return refuse(loader, row,
			      "the limit is %d for cases x metrics x arms",
			      MAX_MEANS);
	group->good++;
	loader->dataset->good++;
	return true;
}

static bool add_rows(struct loader *loader)
{
	unsigned int i, count = loader->sheet.rows->len;

	for (i = 0; i < count; i++) {
		struct sheet_row *row = row_at(loader, i);

		if (!settle_name(loader, row, COLUMN_ARM, NULL) ||
		    !settle_name(loader, row, COLUMN_CASE, NULL) ||
		    !settle_name(loader, row, COLUMN_METRIC, "value") ||
		    !note_direction(loader, row))
			return false;
	}
	loader->mark = choose_mark(loader);
	for (i = 0; i < count; i++)
		if (!add_row(loader, row_at(loader, i)))
			return false;
	return true;
}

static GHashTable *table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct dataset *dataset_from_csv(const char *path, const char *data,
				 size_t size, GError **error)
{
	g_autofree char *name = g_filename_display_basename(path);
	g_autofree char *title = text_one_line(name);
	g_autofree char *text = file_decode(path, data, size, error);
	g_autoptr(dataset_t) dataset = dataset_new(title);
	g_autoptr(GHashTable) directions = table_new();
	g_autoptr(GHashTable) wholes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct loader loader = { .path = path,
				 .dataset = dataset,
				 .wholes = wholes,
				 .directions = directions,
				 .error = error };
	unsigned int i;
	bool ok;

	for (i = 0; i < COLUMNS; i++)
		loader.spellings[i] = table_new();
	ok = text && sheet_parse(&loader.sheet, path, text, error) &&
	     add_rows(&loader);
	for (i = 0; i < COLUMNS; i++)
		g_hash_table_unref(loader.spellings[i]);
	sheet_clear(&loader.sheet);
	if (!ok)
		return NULL;
	dataset_check(dataset);
	return g_steal_pointer(&dataset);
}
