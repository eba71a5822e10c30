// SPDX-License-Identifier: GPL-2.0-or-later
/* A text file's encoding and line ends. */
#include "util/error.h"
#include "util/file.h"

#define BYTE_ORDER_MARK	 0xfeff
#define ZERO_WIDTH_SPACE 0x200b
#define DOS_END_OF_FILE	 0x1a

/* For Windows-1252, points @stray at the first byte that is not UTF-8. */
static const char *guess_encoding(const char *data, size_t size,
				  const char **stray)
{
	const char *end;

	if (size >= 2) {
		if (!memcmp(data, "\xff\xfe", 2) || (data[0] && !data[1]))
			return "UTF-16LE";
		if (!memcmp(data, "\xfe\xff", 2) || (!data[0] && data[1]))
			return "UTF-16BE";
	}
	if (g_utf8_validate_len(data, size, &end))
		return "UTF-8";
	*stray = end;
	return "WINDOWS-1252";
}

static unsigned int line_of(const char *data, const char *at)
{
	unsigned int line = 1;

	for (; data < at; data++)
		line += *data == '\n' || (*data == '\r' && data[1] != '\n');
	return line;
}

char *file_decode(const char *path, const char *data, size_t size,
		  GError **error)
{
	const char *stray = NULL;
	gsize length = 0;
	g_autofree char *utf8 = g_convert(data, (gssize)size, "UTF-8",
					  guess_encoding(data, size, &stray),
					  NULL, &length, NULL);
	const char *at;
	GString *text;

	if (!utf8 || !g_utf8_validate_len(utf8, length, NULL))
		return lab_null(error, "%s: not a text file; save it as UTF-8",
				path);
	if (stray)
		note("%s:%u: this line is not UTF-8, so the whole file is read as Windows-1252; if the rest is UTF-8, retype the line",
		     path, line_of(data, stray));
	text = g_string_sized_new(length);
	for (at = utf8; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (c == BYTE_ORDER_MARK || c == ZERO_WIDTH_SPACE ||
		    c == DOS_END_OF_FILE)
			continue;
		if (c == '\r' && at[1] == '\n')
			continue;
		if (c == '\r')
			c = '\n';
		if (g_unichar_type(c) == G_UNICODE_SPACE_SEPARATOR)
			c = ' ';
		g_string_append_unichar(text, c);
	}
	return g_string_free(text, FALSE);
}
