// SPDX-License-Identifier: GPL-2.0-or-later
#include <archive.h>

#include "util/error.h"
#include "util/file.h"

GByteArray *bytes_decompress(const void *data, size_t size, GError **error)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();
	struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	guint8 chunk[16384];
	la_ssize_t got = -1;

	archive_read_support_filter_all(reader);
	archive_read_support_format_raw(reader);
	if (!archive_read_open_memory(reader, data, size) &&
	    !archive_read_next_header(reader, &entry))
		while ((got = archive_read_data(reader, chunk, sizeof(chunk))) >
		       0)
			g_byte_array_append(plain, chunk, got);
	if (got < 0)
		lab_fail(error, "%s", archive_error_string(reader));
	archive_read_free(reader);
	return got ? NULL : g_steal_pointer(&plain);
}

GByteArray *file_decompress(const char *path, GError **error)
{
	g_autofree char *data = NULL;
	GByteArray *plain;
	gsize size;

	if (!g_file_get_contents(path, &data, &size, error))
		return NULL;
	plain = bytes_decompress(data, size, error);
	if (!plain)
		g_prefix_error(error, "cannot read %s: ", path);
	return plain;
}
