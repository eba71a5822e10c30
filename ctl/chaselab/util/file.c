// SPDX-License-Identifier: GPL-2.0-or-later
#include <archive.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"

#define BYTE_ORDER_MARK	 0xfeff
#define ZERO_WIDTH_SPACE 0x200b
#define DOS_END_OF_FILE	 0x1a

char *file_read(const char *path, size_t max_bytes, size_t *size,
		GError **error)
{
	g_autoptr(GString) data = g_string_new(NULL);
	FILE *file = fopen(path, "re");
	char block[BUFSIZ];
	size_t got;
	int cause;

	if (!file)
		return lab_null(error, "%s: %s", path, g_strerror(errno));
	do {
		got = fread(block, 1, sizeof(block), file);
		g_string_append_len(data, block, (gssize)got);
	} while (got == sizeof(block) && data->len <= max_bytes);
	cause = ferror(file) ? errno : 0;
	fclose(file);

	if (cause)
		return lab_null(error, "%s: %s", path, g_strerror(cause));
	if (data->len > max_bytes)
		return lab_null(error, "%s: larger than the limit of %zu MiB",
				path, max_bytes >> 20);
	*size = data->len;
	return g_string_free(g_steal_pointer(&data), FALSE);
}

char *file_text(const char *path, const char *name)
{
	g_autofree char *whole = g_build_filename(path, name, NULL);
	char *text = NULL;

	g_file_get_contents(whole, &text, NULL, NULL);
	return text;
}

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

bool file_write(int fd, const char *data, size_t size)
{
	GPollFD writable = { fd, G_IO_OUT, 0 };

	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0 && errno != EINTR && errno != EAGAIN)
			return false;
		if (done < (ssize_t)size && loop_signal()) {
			errno = EINTR;
			return false;
		}
		if (done < 0) {
			g_poll(&writable, 1, 500);
			continue;
		}
		data += done;
		size -= done;
	}
	return true;
}

int file_open_temporary(GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("chaselab-XXXXXX", &path, error);

	if (fd < 0)
		return -1;
	unlink(path);
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char **file_list(const char *path)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	GPtrArray *names = g_ptr_array_new();
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, by_text);
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, false);
}

static int remove_entry(const char *path,
			const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

bool file_remove_tree(const char *path)
{
	return !nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) ||
	       errno == ENOENT;
}
