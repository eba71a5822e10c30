// SPDX-License-Identifier: GPL-2.0-or-later
/* A text file's encoding and line ends. */
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define BYTE_ORDER_MARK	 0xfeff
#define ZERO_WIDTH_SPACE 0x200b

char *file_decode(const char *path, const char *data, size_t size,
		  GError **error)
{
	const char *at, *end;
	GString *text;

	if (!g_utf8_validate_len(data, size, &end))
		return lab_null(
			error,
			"%s:%u: not UTF-8; save it as UTF-8, or convert it with 'iconv -f UTF-16 -t UTF-8' or 'iconv -f WINDOWS-1252 -t UTF-8'",
			path, text_line_of(data, end));
	text = g_string_sized_new(size);
	for (at = data; at < end; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (c == BYTE_ORDER_MARK || c == ZERO_WIDTH_SPACE ||
		    (c == '\r' && at + 1 < end && at[1] == '\n'))
			continue;
		if (c < 0x80)
			g_string_append_c(text, c == '\r' ? '\n' : (char)c);
		else if (g_unichar_type(c) == G_UNICODE_SPACE_SEPARATOR)
			g_string_append_c(text, ' ');
		else
			g_string_append_unichar(text, c);
	}
	return g_string_free(text, FALSE);
}
