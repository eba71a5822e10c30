// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>
#include <math.h>
#include <string.h>

#include "import/sheet.h"

#define DIGITS	   "0123456789"
#define MAX_LENGTH 400
/* Squares and sums of values within this stay finite. */
#define MAX_MAGNITUDE 1e100

static const char *copy_digits(const char *at, GString *plain)
{
	size_t count = strspn(at, DIGITS);

	g_string_append_len(plain, at, (gssize)count);
	return at + count;
}

/* Copies the whole part, which may be in threes with @separators between. */
static const char *copy_whole(const char *at, const char *separators,
			      GString *plain)
{
	size_t leading = strspn(at, DIGITS);
	bool grouped = leading >= 1 && leading <= 3 && *at != '0';

	at = copy_digits(at, plain);
	while (grouped && *at && strchr(separators, *at) &&
	       strspn(at + 1, DIGITS) == 3)
		at = copy_digits(at + 1, plain);
	return at;
}

static double read_with(const char *at, char mark, const char *separators)
{
	g_autoptr(GString) plain = g_string_new(NULL);
	double value;
	char *end;

	if (*at == '-' || *at == '+')
		g_string_append_c(plain, *at++);
	at = copy_whole(at, separators, plain);
	if (*at == mark) {
		g_string_append_c(plain, '.');
		at = copy_digits(at + 1, plain);
	}
	if (*at && *at != 'e' && *at != 'E')
		return NAN;
	g_string_append(plain, at);

	value = g_ascii_strtod(plain->str, &end);
	if (end == plain->str || *end || !(fabs(value) <= MAX_MAGNITUDE))
		return NAN;
	return value;
}

struct decimal decimal_read(const char *text)
{
	g_autoptr(GString) ascii = g_string_new(text);

	if (ascii->len > MAX_LENGTH)
		return (struct decimal){ NAN, NAN };
	g_string_replace(ascii, "\u2212", "-", 0);
	g_string_replace(ascii, "\u2019", "'", 0);
	return (struct decimal){ read_with(ascii->str, '.', ", '"),
				 read_with(ascii->str, ',', ". '") };
}

unsigned int decimal_marks(struct decimal number)
{
	return (isnan(number.with_point) ? 0 : DECIMAL_POINT) |
	       (isnan(number.with_comma) ? 0 : DECIMAL_COMMA);
}

bool decimal_is_ambiguous(struct decimal number)
{
	return decimal_marks(number) == DECIMAL_EITHER &&
	       number.with_point != number.with_comma;
}
