// SPDX-License-Identifier: GPL-2.0-or-later
/* The arms, cases and metrics of a CSV file, each in one spelling. */
#include "import/csv.h"
#include "util/argv.h"

#define MAX_NAME_CHARS 200

struct names {
	/* For each column, a folded name to its first spelling. */
	GHashTable *spellings[COLUMNS];
	GPtrArray *merged; /* a text for each other spelling */
	unsigned int first_line;
	unsigned int last_line;
};

char *csv_metric_key(const struct sheet_row *row)
{
	return g_strconcat(row->cells[COLUMN_CASE], "\n",
			   row->cells[COLUMN_METRIC], NULL);
}

char *csv_arm_key(const struct sheet_row *row)
{
	return g_strconcat(row->cells[COLUMN_CASE], "\n",
			   row->cells[COLUMN_METRIC], "\n",
			   row->cells[COLUMN_ARM], NULL);
}

/* "Base" and "base" are one arm, and the options "-t" and "-T" are two. */
static char *fold_name(const char *name)
{
	g_autofree char *folded = g_utf8_casefold(name, -1);
	g_autofree char *normal =
		g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
	GString *key = g_string_new(normal);
	const char *at;

	for (at = strchr(name, '-'); at; at = strchr(at + 1, '-'))
		if (at == name || at[-1] == ' ')
			g_string_append_printf(
				key, "\n%.*s",
				(int)strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z),
				at + 1);
	return g_string_free(key, FALSE);
}

/* An accent may be part of its letter, or follow it. */
static bool look_alike(const char *name, const char *other)
{
	g_autofree char *left = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
	g_autofree char *right = g_utf8_normalize(other, -1, G_NORMALIZE_NFC);

	return !strcmp(left, right);
}

static bool settle_name(struct loader *loader, struct names *names,
			struct sheet_row *row, enum column column,
			const char *fallback)
{
	const char *name = *row->cells[column] ? row->cells[column] : fallback;
	const char *first;
	char *key;

	if (!name)
		return refuse(loader, row, "the %s is empty",
			      column == COLUMN_ARM ? "arm" : "case");
	if (g_utf8_strlen(name, -1) > MAX_NAME_CHARS ||
	    g_utf8_strlen(row->cells[COLUMN_UNIT], -1) > MAX_NAME_CHARS)
		return refuse(loader, row,
			      "the limit is %d characters in a name or a unit",
			      MAX_NAME_CHARS);
	key = fold_name(name);
	first = g_hash_table_lookup(names->spellings[column], key) ?: name;
	g_hash_table_insert(names->spellings[column], key, (char *)first);
	row->cells[column] = first;
	if (name != first && !look_alike(name, first) &&
	    names->merged->len < DATASET_MAX_WARNINGS) {
		argv_add_once(
			names->merged,
			"'%s' is taken for '%s'; if they are two things, let them differ in more than letter case",
			name, first);
		names->first_line = names->first_line ?: row->line;
		names->last_line = row->line;
	}
	return true;
}

bool csv_settle_names(struct loader *loader)
{
	g_autoptr(GPtrArray) merged = argv_new();
	struct names names = { .merged = merged };
	struct sheet_row *row;
	const char *text;
	bool ok = true;
	unsigned int i;

	for (i = 0; i < COLUMNS; i++)
		names.spellings[i] = csv_table_new(NULL);
	for_each_element(row, loader->sheet.rows)
		ok = ok && settle_name(loader, &names, row, COLUMN_ARM, NULL) &&
		     settle_name(loader, &names, row, COLUMN_CASE, NULL) &&
		     settle_name(loader, &names, row, COLUMN_METRIC, "value");
	for (i = 0; i < COLUMNS; i++)
		g_hash_table_unref(names.spellings[i]);

	/* One row is a slip of the hand, which need not go into a mail. */
	for_each_item(text, merged) {
		if (names.first_line == names.last_line)
			note("%s:%u: %s", loader->path, names.first_line, text);
		else
			dataset_warn(loader->dataset, "merged_names", "%s",
				     text);
	}
	return ok;
}
