// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "experiment/text.h"

#define BYTE_ORDER_MARK	 0xfeff
#define ZERO_WIDTH_SPACE 0x200b
#define DOS_END_OF_FILE	 0x1a

char *text_read(const char *path, size_t max_bytes, size_t *size,
		GError **error)
{
	g_autoptr(GString) data = g_string_new(NULL);
	FILE *file = fopen(path, "re");
	char block[BUFSIZ];
	size_t got;
	int cause;

	if (!file) {
		lab_fail(error, "%s: %s", path, g_strerror(errno));
		return NULL;
	}
	do {
		got = fread(block, 1, sizeof(block), file);
		g_string_append_len(data, block, (gssize)got);
	} while (got == sizeof(block) && data->len <= max_bytes);
	cause = ferror(file) ? errno : 0;
	fclose(file);

	if (cause) {
		lab_fail(error, "%s: %s", path, g_strerror(cause));
		return NULL;
	}
	if (data->len > max_bytes) {
		lab_fail(error, "%s: larger than the limit of %zu MiB", path,
			 max_bytes >> 20);
		return NULL;
	}
	*size = data->len;
	return g_string_free(g_steal_pointer(&data), FALSE);
}

static const char *guess_encoding(const char *data, size_t size)
{
	if (size >= 2) {
		if (!memcmp(data, "\xff\xfe", 2) || (data[0] && !data[1]))
			return "UTF-16LE";
		if (!memcmp(data, "\xfe\xff", 2) || (!data[0] && data[1]))
			return "UTF-16BE";
	}
	return g_utf8_validate_len(data, size, NULL) ? "UTF-8" : "WINDOWS-1252";
}

char *text_decode(const char *path, const char *data, size_t size,
		  GError **error)
{
	gsize length = 0;
	g_autofree char *utf8 = g_convert(data, (gssize)size, "UTF-8",
					  guess_encoding(data, size), NULL,
					  &length, NULL);
	const char *at;
	GString *text;

	if (!utf8 || !g_utf8_validate_len(utf8, length, NULL)) {
		lab_fail(error, "%s: not a text file; save it as UTF-8", path);
		return NULL;
	}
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

bool text_fail(GError **error, const char *path, unsigned int line,
	       const char *format, ...)
{
	g_autofree char *message = NULL, *printable = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_one_line(message);
	return lab_fail(error, "%s:%u: %s", path, line, printable);
}

char *text_one_line(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *printable = g_string_new(NULL);
	const char *at;

	for (at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_string_append_unichar(printable,
					g_unichar_iscntrl(c) ? ' ' : c);
	}
	return g_string_free(printable, FALSE);
}

char *text_excerpt(const char *text, size_t max_chars)
{
	g_autofree char *printable = text_one_line(text);

	if ((size_t)g_utf8_strlen(printable, -1) <= max_chars)
		return g_steal_pointer(&printable);
	*g_utf8_offset_to_pointer(printable, (glong)max_chars) = '\0';
	return g_strconcat(printable, "...", NULL);
}
