// SPDX-License-Identifier: GPL-2.0-or-later
#include <elf.h>
#include <string.h>

#include "run/image/bzimage.h"
#include "util/error.h"
#include "util/file.h"

#define SECTOR_BYTES 512

/* Offsets in the image. Its payload's is from the end of its set-up sectors. */
enum {
	SETUP_SECTS = 0x1f1,
	HEADER_LENGTH = 0x201,
	HEADER = 0x202,
	PAYLOAD = 0x248,
};

/* False if @image, which has BOOT_PARAMS_BYTES or more, is no bzImage. */
static bool find_payload(const guint8 *image, size_t *start, size_t *size)
{
	guint32 fields[2];

	memcpy(fields, image + PAYLOAD, sizeof(fields));
	*start = (image[SETUP_SECTS] + 1UL) * SECTOR_BYTES + fields[0];
	*size = fields[1];
	return !memcmp(image + HEADER, "HdrS", 4);
}

bool bzimage_is_cut_short(const char *path, size_t size)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	size_t start, length;

	return file && g_mapped_file_get_length(file) >= BOOT_PARAMS_BYTES &&
	       find_payload((guint8 *)g_mapped_file_get_contents(file), &start,
			    &length) &&
	       start + length > size;
}

static GByteArray *unpack(const guint8 *image, size_t size)
{
	size_t start, length;

	if (size < BOOT_PARAMS_BYTES || !find_payload(image, &start, &length) ||
	    length < sizeof(guint32) || start + length > size)
		return NULL;
	/* kbuild appends the length, which only gzip's own format has. */
	if (image[start] != 0x1f)
		length -= sizeof(guint32);
	return bytes_decompress(image + start, length, NULL);
}

GByteArray *bzimage_unpack(const char *path, guint8 *boot_params,
			   GError **error)
{
	g_autoptr(GByteArray) plain = NULL;
	g_autofree guint8 *image = NULL;
	gsize size;

	if (!g_file_get_contents(path, (char **)&image, &size, error))
		return NULL;
	plain = unpack(image, size);
	if (!plain || plain->len < sizeof(Elf64_Ehdr) ||
	    memcmp(plain->data, ELFMAG, SELFMAG) != 0) {
		lab_fail(error,
			 "cannot unpack %s: it is no bzImage, or needs lzop",
			 path);
		return NULL;
	}
	if (boot_params)
		memcpy(boot_params + SETUP_SECTS, image + SETUP_SECTS,
		       HEADER + image[HEADER_LENGTH] - SETUP_SECTS);
	return g_steal_pointer(&plain);
}
