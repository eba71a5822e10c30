// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "import/heading.h"
#include "util/error.h"
#include "util/unit.h"

char *heading_of(const char *field)
{
	return g_strstrip(g_ascii_strdown(field, (gssize)strcspn(field, "([")));
}

/* Whether @heading calls one of @words better: "(s, lower is better)". */
static bool prefers(const char *heading, const char *words)
{
	g_autofree char *pattern = g_strdup_printf(
		"\\b(%s)(\\W+(the|is|are|values?))*\\W+(better|best)\\b|\\bbetter(\\W+is)?\\W+(%s)\\b|[(\\[]\\s*(%s)\\s*[)\\]]",
		words, words, words);

	return g_regex_match_simple(pattern, heading, G_REGEX_CASELESS, 0);
}

/*
 * The unit ends a phrase in the brackets: "(time in ms; lower is better)", but
 * not "(ops in 10 s)". Failing a known one, it is a word that stands alone.
 */
static void read_unit(struct heading *said, const char *heading)
{
	g_autofree char *tidy = unit_tidy(heading);
	g_auto(GStrv) phrases = g_strsplit_set(tidy, ",;:-()[]", -1);
	const char *unit = "";
	char **phrase;

	for (phrase = phrases + 1; *phrase && !unit_is_known(unit); phrase++) {
		const char *blank = strrchr(g_strstrip(*phrase), ' ');
		const char *word = blank ? blank + 1 : *phrase;

		if (g_regex_match_simple("\\b\\d+ \\S+$", *phrase, 0, 0))
			continue;
		if (unit_is_known(word) || (!blank && !*unit))
			unit = word;
	}
	g_strlcpy(said->unit, unit, sizeof(said->unit));
}

bool heading_read(struct heading *said, const struct cursor *cursor,
		  unsigned int index, const char *path, GError **error)
{
	const char *heading = cursor->fields->pdata[index];
	bool lower = prefers(heading, "lower|smaller|shorter|less|fewer");
	bool higher = prefers(heading, "higher|larger|bigger|greater|more");

	/* The separator has cut off the rest, which may have said it. */
	if (strpbrk(heading, "([") && !strpbrk(heading, ")]"))
		return lab_fail_at(
			error, path, cursor->record_line,
			"'%s' is cut short; a heading with '%c' in it needs quotes",
			heading, cursor->separator);
	read_unit(said, heading);
	said->better = lower ? "lower" : higher ? "higher" : "";
	if (lower != higher ||
	    !g_regex_match_simple("better|worse", heading, G_REGEX_CASELESS, 0))
		return true;
	return lab_fail_at(
		error, path, cursor->record_line,
		"'%s' is unclear; write 'lower is better' or 'higher is better'",
		heading);
}
