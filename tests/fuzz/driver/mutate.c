// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "fuzz/driver/fuzz.h"

#define MAX_INPUT_BYTES (256 * 1024)

/* What breaks parsers of any kind. */
static const char *const hazards[] = { "\n",	   "\r",
				       "\t",	   " ",
				       "\"",	   "'",
				       "\\",	   ",",
				       ";",	   "=",
				       "-",	   ".",
				       "%s%n",	   "<script>",
				       "../",	   "\xef\xbb\xbf",
				       "\xff\xfe", "\xe4\xb8\xad",
				       "\x1b[2J",  NULL };

static const char *const numbers[] = { "0",
				       "1",
				       "-1",
				       "255",
				       "1025",
				       "65536",
				       "2147483648",
				       "4294967296",
				       "9223372036854775808",
				       "18446744073709551615",
				       "18446744073709551616",
				       "0.5",
				       "1e-320",
				       "1e308",
				       "null",
				       "[]",
				       "\"x\"",
				       NULL };

static size_t below(GRand *random, size_t limit)
{
	return limit ? g_rand_int(random) % limit : 0;
}

static const char *pick(GRand *random, const char *const *words)
{
	return words[below(random, g_strv_length((char **)words))];
}

/* A length within @room that is usually short. */
static size_t span(GRand *random, size_t room)
{
	size_t limit = (size_t)2 << below(random, 8);

	return below(random, MIN(limit, room) + 1);
}

static void replace_number(GRand *random, GString *input, size_t at)
{
	at += strcspn(input->str + at, "0123456789");
	while (at && g_ascii_isdigit(input->str[at - 1]))
		at--;
	g_string_erase(input, at, strspn(input->str + at, "0123456789"));
	g_string_insert(input, at, pick(random, numbers));
}

static void insert_part(GRand *random, GString *input, size_t at,
			const GString *from, size_t times)
{
	size_t start = below(random, from->len);
	size_t length = span(random, from->len - start);
	g_autoptr(GString) part = g_string_new(NULL);

	while (times--)
		g_string_append_len(part, from->str + start, length);
	g_string_insert_len(input, at, part->str, part->len);
}

void fuzz_mutate(GRand *random, GString *input, const GString *other)
{
	size_t at = below(random, input->len + 1);

	switch (below(random, 12)) {
	case 0:
		if (at < input->len)
			input->str[at] = (char)below(random, 256);
		break;
	case 1:
	case 2:
		g_string_erase(input, at, span(random, input->len - at));
		break;
	case 3:
		g_string_truncate(input, at);
		break;
	case 4:
		g_string_insert(input, at, pick(random, hazards));
		break;
	case 5:
	case 6:
		g_string_insert(input, at,
				pick(random, fuzz_target.words ?: hazards));
		break;
	case 7:
		insert_part(random, input, at, other, 1);
		break;
	case 8:
		insert_part(random, input, at, input, span(random, 300));
		break;
	default:
		replace_number(random, input, at);
	}
	g_string_truncate(input, MAX_INPUT_BYTES);
}
