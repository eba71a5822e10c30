// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "util/argv.h"
#include "util/text.h"

/* GLib can do this by itself from 2.74 on. */
GPtrArray *argv_terminate(GPtrArray *argv)
{
	g_ptr_array_add(argv, NULL);
	argv->len--;
	return argv;
}

GPtrArray *argv_new(void)
{
	return argv_terminate(g_ptr_array_new_with_free_func(g_free));
}

static void take(GPtrArray *argv, char *word)
{
	g_ptr_array_add(argv, word);
	argv_terminate(argv);
}

void argv_add(GPtrArray *argv, const char *format, ...)
{
	take(argv, TEXT_OF_ARGS(format));
}

void argv_add_once(GPtrArray *argv, const char *format, ...)
{
	char *text = TEXT_OF_ARGS(format);

	if (g_ptr_array_find_with_equal_func(argv, text, g_str_equal, NULL))
		g_free(text);
	else
		take(argv, text);
}

void argv_extend(GPtrArray *argv, const char *const *words)
{
	for (; words && *words; words++)
		take(argv, g_strdup(*words));
}

char *argv_quote(const char *const *argv)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
		"+,-./:=@_";
	GString *line = g_string_new(NULL);

	for (; *argv; argv++) {
		g_autofree char *quoted = g_shell_quote(*argv);
		bool bare = **argv && !(*argv)[strspn(*argv, plain)];

		g_string_append_printf(line, "%s%s", line->len ? " " : "",
				       bare ? *argv : quoted);
	}
	return g_string_free(line, FALSE);
}
