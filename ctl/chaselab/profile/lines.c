// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>

#include "profile/lines.h"

bool lines_next(FILE *in, char line[LINE_BYTES])
{
	size_t length = 0;
	int c;

	while ((c = getc_unlocked(in)) != EOF && c != '\n')
		if (length < LINE_BYTES - 1)
			line[length++] = (char)c;
	line[length] = '\0';
	return length || c != EOF;
}

bool lines_is_name(const char *word)
{
	if (!word || !*word)
		return false;
	while (g_ascii_isgraph(*word))
		word++;
	return !*word;
}
