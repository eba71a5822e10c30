// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>
#include <math.h>
#include <string.h>

#include "util/unit.h"

#define PREFIXES "KMGT"

const char *const better_names[] = { NULL, "higher", "lower" };

/* What stands on one side of the slash. */
struct term {
	enum quantity kind;
	double scale;
	bool rough;
	bool maybe_bits; /* as in Mb */
	char word[32]; /* singular; what is counted, prefix and all */
};

static const struct {
	const char *words; /* singular, each between blanks */
	enum quantity kind;
	double scale;
} terms[] = {
	{ " ps psec picosecond ", QUANTITY_TIME, 1e-12 },
	{ " ns nsec nano nanosecond ", QUANTITY_TIME, 1e-9 },
	{ " us usec \u00b5s \u03bcs \u00b5sec \u03bcsec micro microsecond ",
	  QUANTITY_TIME, 1e-6 },
	{ " ms msec milli millisec millisecond ", QUANTITY_TIME, 1e-3 },
	{ " s sec second ", QUANTITY_TIME, 1 },
	{ " m min minute ", QUANTITY_TIME, 60 },
	{ " h hr hrs hour ", QUANTITY_TIME, 3600 },
	{ " d day ", QUANTITY_TIME, 86400 },
	{ " b byte ", QUANTITY_SIZE, 1 },
	{ " bit ", QUANTITY_SIZE, 0.125 },
};

enum better better_by_name(const char *name)
{
	enum better better = BETTER_LOWER;

	while (better && g_ascii_strcasecmp(name ?: "", better_names[better]))
		better--;
	return better;
}

double unit_prefix(char letter)
{
	const char *at =
		letter ? strchr(PREFIXES, letter == 'k' ? 'K' : letter) : NULL;

	return at ? pow(1000, (double)(at - PREFIXES + 1)) : 0;
}

static bool look_up(struct term *term, const char *word)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);
	g_autofree char *key = g_strconcat(" ", lower, " ", NULL);
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(terms); i++) {
		if (strstr(terms[i].words, key)) {
			term->kind = terms[i].kind;
			term->scale = terms[i].scale;
			return true;
		}
	}
	return false;
}

static struct term read_term(const char *text, size_t length)
{
	struct term term = { .scale = 1 }, size = {};
	const char *word = term.word;
	double prefix;
	bool binary;

	g_strlcpy(term.word, text, MIN(length + 1, sizeof(term.word)));
	length = strlen(g_strstrip(term.word));
	/* Not so for "ms" and "µs". */
	if (length > 3 && g_ascii_tolower(word[length - 1]) == 's')
		term.word[length - 1] = '\0';
	term.maybe_bits = g_str_has_suffix(word, "b");
	if (!*word || !strcmp(word, "M") || look_up(&term, word))
		return term;

	prefix = unit_prefix(g_ascii_toupper(*word));
	binary = prefix && word[1] == 'i';
	if (binary)
		prefix = pow(1024, round(log10(prefix) / 3));
	if (binary && !word[2])
		return (struct term){ .scale = prefix };
	if (prefix && look_up(&size, word + 1 + binary) &&
	    size.kind == QUANTITY_SIZE) {
		term.kind = QUANTITY_SIZE;
		term.scale = size.scale * prefix;
		/* MB may be 2^20 bytes. */
		term.rough = !binary && size.scale == 1;
	}
	return term;
}

/* Without a slash, the second term is an empty count. */
static void read_unit(const char *unit, struct term sides[2])
{
	size_t top = strcspn(unit, "/");
	const char *bottom = unit + top + !!unit[top];

	sides[0] = read_term(unit, top);
	sides[1] = read_term(bottom, strlen(bottom));
}

/* Letter case counts: MBps and Mbps, MW and mW. */
static bool is_same_word(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b);

	a_length -= a_length && a[a_length - 1] == 's';
	b_length -= b_length && b[b_length - 1] == 's';
	return a_length == b_length && !strncmp(a, b, a_length);
}

/* Only the other word tells that the K of "Kops" is a prefix, and not of "Keys". */
static double count_ratio(const char *from, const char *to)
{
	double from_prefix = unit_prefix(*from), to_prefix = unit_prefix(*to);

	if (is_same_word(from, to))
		return 1;
	if (from_prefix && is_same_word(from + 1, to))
		return from_prefix;
	if (to_prefix && is_same_word(from, to + 1))
		return 1 / to_prefix;
	if (from_prefix && to_prefix && is_same_word(from + 1, to + 1))
		return from_prefix / to_prefix;
	return NAN;
}

static double term_ratio(const struct term *from, const struct term *to)
{
	double ratio = from->scale / to->scale;

	if (from->kind == QUANTITY_COUNT)
		return ratio * count_ratio(from->word, to->word);
	return from->maybe_bits == to->maybe_bits ? ratio : NAN;
}

char *unit_tidy(const char *text)
{
	static GRegex *per;

	if (!per)
		per = g_regex_new(" *(\\bper +|/ *)",
				  G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	return g_regex_replace_literal(per, text, -1, 0, "/", 0, NULL);
}

enum unit_match unit_convert(double *value, const char *from, const char *to)
{
	struct term a[2], b[2];
	double top, bottom;

	if (!strcmp(from, to))
		return UNIT_EXACT;
	read_unit(from, a);
	read_unit(to, b);
	if (a[0].kind != b[0].kind || a[1].kind != b[1].kind)
		return *from && *to ? UNIT_CLASH : UNIT_UNKNOWN;
	top = term_ratio(&a[0], &b[0]);
	bottom = term_ratio(&a[1], &b[1]);
	if (isnan(top / bottom))
		return UNIT_UNKNOWN;
	*value *= top / bottom;
	if ((top != 1 && (a[0].rough || b[0].rough)) ||
	    (bottom != 1 && (a[1].rough || b[1].rough)))
		return UNIT_ROUGH;
	return UNIT_EXACT;
}

struct unit unit_parse(const char *text)
{
	struct term sides[2];

	read_unit(text, sides);
	return (struct unit){ *text == '%' ? QUANTITY_PERCENT : sides[0].kind,
			      sides[1].kind, sides[0].scale / sides[1].scale,
			      !strchr(text, '/') };
}

bool unit_is_known(const char *text)
{
	struct unit unit = unit_parse(text);

	return unit.of == QUANTITY_TIME || unit.of == QUANTITY_SIZE ||
	       unit.per != QUANTITY_COUNT;
}

enum better unit_direction(const char *text)
{
	struct unit unit = unit_parse(text);

	if ((unit.of == QUANTITY_TIME) == (unit.per == QUANTITY_TIME))
		return BETTER_UNKNOWN;
	return unit.of == QUANTITY_TIME ? BETTER_LOWER : BETTER_HIGHER;
}
