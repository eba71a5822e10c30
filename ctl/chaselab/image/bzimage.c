// SPDX-License-Identifier: GPL-2.0-or-later
#include <elf.h>
#include <string.h>

#include "image/bzimage.h"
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

static GByteArray *unpack(const guint8 *image, size_t size)
{
	struct {
		guint32 offset;
		guint32 size;
	} payload;
	size_t start;

	if (size < BOOT_PARAMS_BYTES || memcmp(image + HEADER, "HdrS", 4) != 0)
		return NULL;
	memcpy(&payload, image + PAYLOAD, sizeof(payload));
	start = (image[SETUP_SECTS] + 1UL) * SECTOR_BYTES + payload.offset;
	if (payload.size < sizeof(guint32) || start + payload.size > size)
		return NULL;
	/* kbuild appends the length, which only gzip's own format has. */
	if (image[start] != 0x1f)
		payload.size -= sizeof(guint32);
	return bytes_decompress(image + start, payload.size, NULL);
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
