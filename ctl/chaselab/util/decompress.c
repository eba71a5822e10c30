// SPDX-License-Identifier: GPL-2.0-or-later
#include <archive.h>

#include "cli/command.h"
#include "util/decompress.h"

GByteArray *decompress_file(const char *path, GError **error)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();
	struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	guint8 chunk[16384];
	la_ssize_t size = -1;

	archive_read_support_filter_all(reader);
	archive_read_support_format_raw(reader);
	if (!archive_read_open_filename(reader, path, sizeof(chunk)) &&
	    !archive_read_next_header(reader, &entry))
		while ((size = archive_read_data(reader, chunk,
						 sizeof(chunk))) > 0)
			g_byte_array_append(plain, chunk, size);
	if (size < 0)
		lab_fail(error, "cannot read %s: %s", path,
			 archive_error_string(reader));
	archive_read_free(reader);
	return size ? NULL : g_steal_pointer(&plain);
}
