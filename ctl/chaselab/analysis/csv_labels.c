// SPDX-License-Identifier: GPL-2.0-or-later
/* What a row of a CSV file belongs to: its names, direction and round. */
#include <math.h>

#include "analysis/csv.h"
#include "util/argv.h"
#include "util/unit.h"

#define MAX_NAME_CHARS 200

/* One of @words, unless it is what something is counted per. */
#define WORD(words) "(?<![a-z]|/|per[ _-])(" words ")(?![a-z])"
#define SECONDS_UNIT \
	"^(s|secs?|seconds?|[num\u00b5\u03bc](s|secs?)|(nano|micro|milli)seconds?)(/.*)?$"
#define COST_NAME                        \
	"latenc|elapsed|duration|" WORD( \
		"(run|wall|cpu)?time|lat|delay|[num]s(ecs?)?|(nano|micro|milli)?seconds|minutes|hours|stalls|steal|lost|misses|errors|overhead")
#define GAIN_NAME \
	WORD("throughput|bandwidth|bw|i?ops|[qrt]ps|score|speed(up)?|saved|([kmgt]i?)?b/s(ec)?")
#define COST_OR_RATE_NAME \
	WORD("s|secs?|faults|refaults|exits|cycles|rss|pressure")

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

/* One row may speak for all of its case and metric. */
static bool note_direction(struct loader *loader, GHashTable *speakers,
			   struct sheet_row *row)
{
	const char *better = row->cells[COLUMN_BETTER];
	g_autofree char *key = csv_metric_key(row);
	const struct sheet_row *first = g_hash_table_lookup(speakers, key);

	if (!*better)
		return true;
	if (g_ascii_strcasecmp(better, "lower") &&
	    g_ascii_strcasecmp(better, "higher"))
		return refuse(loader, row,
			      "better is '%s', and must be higher or lower",
			      better);
	if (!first)
		g_hash_table_insert(speakers, g_steal_pointer(&key), row);
	else if (g_ascii_strcasecmp(first->cells[COLUMN_BETTER], better))
		return refuse(loader, row,
			      "better is '%s' here and '%s' on line %u", better,
			      first->cells[COLUMN_BETTER], first->line);
	return true;
}

struct hints {
	GRegex *seconds;
	GRegex *cost;
	GRegex *gain;
	GRegex *unclear;
};

/* Seconds are better lower. Whatever else looks like a cost gets a warning. */
static const char *assume_direction(struct loader *loader,
				    const struct hints *hints,
				    const struct sheet_row *row)
{
	const char *name = row->cells[COLUMN_METRIC],
		   *unit = row->cells[COLUMN_UNIT];
	bool cost = g_regex_match(hints->cost, name, 0, NULL);
	bool lower = unit_is_time(unit) ||
		     (cost && !g_regex_match(hints->gain, name, 0, NULL) &&
		      !g_regex_match(hints->gain, unit, 0, NULL));

	if (g_regex_match(hints->seconds, *unit ? unit : name, 0, NULL))
		return "lower";
	/* With no other hint, the case may be named for what it measures. */
	if (!*unit && !strcmp(name, "value")) {
		name = row->cells[COLUMN_CASE];
		cost = g_regex_match(hints->cost, name, 0, NULL);
	}
	if (lower || cost ||
	    (loader->sheet.bare && !*unit &&
	     !g_regex_match(hints->gain, name, 0, NULL)) ||
	    g_regex_match(hints->unclear, row->cells[COLUMN_METRIC], 0, NULL))
		dataset_warn(
			loader->dataset, "assumed_direction",
			"nothing says which way '%s' is better, so %s is assumed; %s",
			loader->sheet.bare ? row->cells[COLUMN_METRIC] : name,
			lower ? "lower" : "higher",
			loader->sheet.bare ?
				"put '(lower is better)', or a unit such as '(ms)', in a heading" :
				"add a column 'better'");
	return lower ? "lower" : "higher";
}

bool csv_settle_directions(struct loader *loader)
{
	g_autoptr(GRegex) seconds =
		g_regex_new(SECONDS_UNIT, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) cost =
		g_regex_new(COST_NAME, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) gain =
		g_regex_new(GAIN_NAME, G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) unclear =
		g_regex_new(COST_OR_RATE_NAME, G_REGEX_CASELESS, 0, NULL);
	const struct hints hints = { seconds, cost, gain, unclear };
	g_autoptr(GHashTable) speakers = csv_table_new(NULL);
	struct sheet_row *row;
	int pass;

	for_each_element(row, loader->sheet.rows)
		if (!note_direction(loader, speakers, row))
			return false;
	/* Failing that a row with a unit speaks, and failing that any. */
	for (pass = 0; pass < 2; pass++) {
		for_each_element(row, loader->sheet.rows) {
			g_autofree char *key = csv_metric_key(row);
			const struct sheet_row *first =
				g_hash_table_lookup(speakers, key);

			if (first) {
				row->cells[COLUMN_BETTER] =
					first->cells[COLUMN_BETTER];
			} else if (pass || (*row->cells[COLUMN_UNIT] &&
					    !isnan(row->value))) {
				row->cells[COLUMN_BETTER] =
					assume_direction(loader, &hints, row);
				g_hash_table_insert(speakers,
						    g_steal_pointer(&key), row);
			}
		}
	}
	return true;
}

/* Whole numbers stand for themselves. Other labels are numbered as they come. */
static void number_rounds(GArray *rows)
{
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
	struct sheet_row *row;
	bool numbers = true;

	for_each_element(row, rows) {
		guint64 round = ROUND_UNKNOWN;

		if (*row->cells[COLUMN_ROUND])
			numbers &= g_ascii_string_to_unsigned(
				row->cells[COLUMN_ROUND], 10, 0,
				ROUND_UNKNOWN - 1, &round, NULL);
		row->round = (unsigned int)round;
	}
	for_each_element(row, rows) {
		char *label = (char *)row->cells[COLUMN_ROUND];

		if (numbers || !*label)
			continue;
		if (!g_hash_table_contains(labels, label))
			g_hash_table_insert(
				labels, label,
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

	number_rounds(loader->sheet.rows);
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
