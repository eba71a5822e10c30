// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from a CSV file of another tool's results. */

#include "compare/import/sheet.h"
#include "util/text.h"

/* Each arm gets a mean of each metric, so a sparse file can ask for millions. */
#define MAX_MEANS      50000
#define MAX_NAME_CHARS 200

/* What a heading says of the values under it: "base (ms; lower is better)". */
struct heading {
	const char *name;
	const char *unit;
	const char *better;
};

/* @spellings takes a name, and its folded form, to the first spelling in its column. */
struct loader {
	struct sheet sheet;
	GArray *values;
	GHashTable *spellings[COLUMN_VALUE];
	unsigned int measures;
};

static bool read_heading(const struct sheet *sheet, const struct sheet_row *row,
			 unsigned int index, struct heading *said)
{
	const char *text = sheet_field(sheet, row, index);
	g_autofree char *tidy = unit_tidy(text);
	g_auto(GStrv) parts = g_strsplit_set(tidy, ",;()[]", -1);
	bool values = sheet_column(text) == COLUMN_VALUE;
	size_t i, name = strcspn(text, "([");

	*said = (struct heading){ text, "", "" };
	for (i = 1; text[name] && parts[i]; i++) {
		g_autofree char *way =
			text_first_match(g_strstrip(parts[i]),
					 "(?i)^(lower|higher)( is better)?$");

		if (way)
			said->better = better_names[better_by_name(way)];
		else if (strcasestr(parts[i], "better") || !strpbrk(text, ")]"))
			return sheet_refuse(
				sheet, row->line,
				"the heading '%s' is unclear or cut short; write it as \"value (ms; lower is better)\", with the quotes",
				text);
		else if (*parts[i] && !strchr(parts[i], ' ') &&
			 (unit_is_known(parts[i]) || (values && !*said->unit)))
			said->unit = text_lasting(parts[i]);
	}
	/* In "qemu (new)", the brackets are part of the name. */
	if (name && (*said->unit || *said->better))
		said->name = text_intern(
			"%.*s", (int)(name - (text[name - 1] == ' ')), text);
	return true;
}

/* "Base" and "base" are one arm, and the options "-t" and "-T" are two. */
static const char *settle_name(struct loader *loader, enum column column,
			       const char *name, unsigned int line)
{
	GHashTable *spellings = loader->spellings[column];
	const char *first = g_hash_table_lookup(spellings, name);
	g_autofree char *folded = NULL;
	char *key;

	if (first)
		return first;
	folded = *name == '-' || strstr(name, " -") ? g_strdup(name) :
						      g_utf8_casefold(name, -1);
	key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
	first = g_hash_table_lookup(spellings, key) ?: name;
	if (first != name)
		note("%s:%u: '%s' is taken for '%s'", loader->sheet.input->path,
		     line, name, first);
	g_hash_table_insert(spellings, key, (char *)first);
	g_hash_table_insert(spellings, g_strdup(name), (char *)first);
	return first;
}

/* @named says what the name in @heading is, if it is one. */
static bool add_value(struct loader *loader, const struct sheet_row *row,
		      unsigned int index, const struct heading *heading,
		      enum column named)
{
	const struct sheet *sheet = &loader->sheet;
	struct sheet_value value = { .row = row };
	const char **cells = value.cells;
	enum column i;

	for (i = 0; i < COLUMNS; i++)
		cells[i] = sheet_field(sheet, row, sheet->columns[i]);
	cells[COLUMN_VALUE] = sheet_field(sheet, row, index);
	if (named != COLUMNS && !*cells[named])
		cells[named] = heading->name;
	for (i = 0; i < COLUMNS; i++) {
		if (i < COLUMN_METRIC && !*cells[i] &&
		    sheet->columns[i] != UINT_MAX)
			return sheet_refuse(sheet, row->line, "the %s is empty",
					    i == COLUMN_ARM ? "arm" : "case");
		if (i != COLUMN_VALUE &&
		    g_utf8_strlen(cells[i], -1) > MAX_NAME_CHARS)
			return sheet_refuse(
				sheet, row->line,
				"the limit is %d characters in a name or a unit",
				MAX_NAME_CHARS);
		if (i < COLUMN_VALUE && !(i == named && i == COLUMN_ARM))
			cells[i] = settle_name(loader, i, cells[i], row->line);
	}
	if (!*cells[COLUMN_UNIT])
		cells[COLUMN_UNIT] = heading->unit;
	if (!*cells[COLUMN_BETTER])
		cells[COLUMN_BETTER] = heading->better;
	else if (!better_by_name(cells[COLUMN_BETTER]) ||
		 (*heading->better &&
		  g_ascii_strcasecmp(cells[COLUMN_BETTER], heading->better)))
		return sheet_refuse(sheet, row->line,
				    "better is '%s', and must be %s",
				    cells[COLUMN_BETTER],
				    *heading->better ? "as in the header" :
						       "higher or lower");
	g_array_append_val(loader->values, value);
	return loader->values->len <= SHEET_MAX_ROWS ||
	       sheet_refuse(sheet, row->line, "the limit is %d values",
			    SHEET_MAX_ROWS);
}

/* Files that were joined with cat repeat their header, perhaps with another unit. */
static bool is_header(const struct sheet *sheet, const struct sheet_row *row)
{
	unsigned int i;

	for (i = 0; i < sheet_header(sheet)->count; i++) {
		const char *first = sheet_field(sheet, sheet_header(sheet), i);
		const char *own = sheet_field(sheet, row, i);

		if (own != first && (sheet_column(own) == COLUMNS ||
				     sheet_column(own) != sheet_column(first)))
			return false;
	}
	return true;
}

static bool list_column(struct loader *loader, unsigned int index,
			enum column named)
{
	const struct sheet *sheet = &loader->sheet;
	const struct sheet_row *row;
	struct heading heading;
	bool ok = read_heading(sheet, sheet_header(sheet), index, &heading);

	for_each_sheet_row(row, sheet) {
		if (ok && is_header(sheet, row))
			ok = read_heading(sheet, row, index, &heading);
		/* Beside others, one arm may have had fewer repeats. */
		else if (ok &&
			 (named == COLUMNS || *sheet_field(sheet, row, index)))
			ok = add_value(loader, row, index, &heading, named);
	}
	return ok;
}

static bool list_values(struct loader *loader)
{
	const struct sheet *sheet = &loader->sheet;
	const struct sheet_row *header = sheet_header(sheet);
	g_autoptr(GArray) arms = NULL;
	const unsigned int *index, *other;

	if (sheet->columns[COLUMN_VALUE] != UINT_MAX)
		return list_column(loader, sheet->columns[COLUMN_VALUE],
				   COLUMNS);
	if (sheet->columns[COLUMN_ARM] != UINT_MAX)
		return sheet_refuse(
			sheet, header->line,
			"there is a column 'arm', but no column 'value'");
	arms = columns_find_arms(sheet);
	for_each_element(index, arms) {
		const char *name = sheet_field(sheet, header, *index);

		for (other = (void *)arms->data; other < index; other++)
			if (sheet_field(sheet, header, *other) == name)
				return sheet_refuse(
					sheet, header->line,
					"two columns are named '%s'", name);
		if (!*name && arms->len > 1)
			return sheet_refuse(sheet, header->line,
					    "column %u has no heading",
					    *index + 1);
		if (!list_column(loader, *index,
				 arms->len > 1 ? COLUMN_ARM : COLUMN_METRIC))
			return false;
	}
	return arms;
}

/* Whole numbers stand for themselves. Other labels are numbered as they come. */
static unsigned int round_of(const struct input *input, const char *text)
{
	guint64 round = ROUND_UNKNOWN;

	if (!*text || g_ascii_string_to_unsigned(text, 10, 0, ROUND_LABELS - 1,
						 &round, NULL))
		return (unsigned int)round;
	if (!g_hash_table_contains(input->labels, text))
		g_hash_table_insert(
			input->labels, g_strdup(text),
			GUINT_TO_POINTER(g_hash_table_size(input->labels)));
	return ROUND_LABELS +
	       GPOINTER_TO_UINT(g_hash_table_lookup(input->labels, text));
}

static struct figure figure_of(const struct sheet_value *value)
{
	const char *const *cells = value->cells;
	g_autofree char *unit = strchr(cells[COLUMN_UNIT], ' ') ?
					unit_tidy(cells[COLUMN_UNIT]) :
					g_strdup(cells[COLUMN_UNIT]);
	enum better said = better_by_name(cells[COLUMN_BETTER]);
	const char *name = *cells[COLUMN_METRIC] ? cells[COLUMN_METRIC] :
						   "value";

	return (struct figure){
		.metric = { .name = text_lasting(name),
			    .unit = isnan(value->number) ? NULL :
							   text_lasting(unit),
			    .better = said	    ?:
					      *unit ? unit_direction(unit) :
						      0,
			    .declared = said,
			    .main = true,
			    .foreign = true },
		.value = value->number,
		.digits = text_digits(cells[COLUMN_VALUE])
	};
}

static bool place_value(struct loader *loader, struct sheet_value *value,
			bool has_arms, GError **error)
{
	const struct input *input = loader->sheet.input;
	const char *const *cells = value->cells;
	const struct origin origin = { round_of(input, cells[COLUMN_ROUND]),
				       value->row->line };
	const struct figure figure = figure_of(value);
	struct cell_data *cell = input_place(
		input, *cells[COLUMN_CASE] ? cells[COLUMN_CASE] : "default",
		has_arms ? cells[COLUMN_ARM] : NULL, error);

	if (!cell)
		return false;
	loader->measures += !row_measure(cell->row, figure.metric.name);
	if (loader->measures * input->dataset->arms->len > MAX_MEANS)
		return lab_fail(error,
				"the limit is %d for cases x metrics x arms",
				MAX_MEANS);
	if (!cell_accepts(cell, &figure, error) ||
	    !cell_add(cell, &figure, origin, error))
		return false;
	if (isnan(value->number)) {
		dataset_warn(input->dataset, "no_value", "%s:%u: no value",
			     input->path, origin.line);
		return true;
	}
	value->series =
		cell_values(cell, row_measure(cell->row, figure.metric.name))
			->numbers;
	value->place = value->series->len - 1;
	cell->paired |= origin.round != ROUND_UNKNOWN;
	cell_count(cell, NULL);
	return true;
}

static bool place_values(struct loader *loader)
{
	const struct sheet *sheet = &loader->sheet;
	struct sheet_value *value, *first = (void *)loader->values->data;
	bool has_arms = !sheet->input->several && *first->cells[COLUMN_ARM];
	g_autoptr(GError) problem = NULL;

	for_each_element(value, loader->values)
		has_arms |= value->cells[COLUMN_ARM] !=
			    first->cells[COLUMN_ARM];
	for_each_element(value, loader->values)
		if (!place_value(loader, value, has_arms, &problem))
			return sheet_refuse(sheet, value->row->line, "%s",
					    problem->message);
	return sheet->columns[COLUMN_VALUE] == UINT_MAX ||
	       columns_check_ignored(sheet, loader->values);
}

bool input_csv(const struct input *input, const char *text, GError **error)
{
	g_autoptr(GArray) values =
		g_array_new(FALSE, FALSE, sizeof(struct sheet_value));
	struct loader loader = { { .input = input, .error = error },
				 .values = values };
	size_t i;
	bool ok;

	for (i = 0; i < ARRAY_SIZE(loader.spellings); i++)
		loader.spellings[i] = g_hash_table_new_full(
			g_str_hash, g_str_equal, g_free, NULL);
	ok = sheet_parse(&loader.sheet, text) && list_values(&loader) &&
	     (values->len ||
	      sheet_refuse(&loader.sheet, 1, "it has no values")) &&
	     numbers_read(&loader.sheet, values) && place_values(&loader);
	for (i = 0; i < ARRAY_SIZE(loader.spellings); i++)
		g_hash_table_unref(loader.spellings[i]);
	sheet_clear(&loader.sheet);
	return ok;
}
