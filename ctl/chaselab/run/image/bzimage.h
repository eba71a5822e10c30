/* SPDX-License-Identifier: GPL-2.0-or-later */
/* x86's kernel image, as the kernel's Documentation/arch/x86/boot.rst has it. */
#ifndef IMAGE_BZIMAGE_H
#define IMAGE_BZIMAGE_H

#include <glib.h>
#include <stdbool.h>

#define BOOT_PARAMS_BYTES 4096

/*
 * The vmlinux in the bzImage @path: a 64-bit ELF file. @boot_params is NULL, or
 * a zeroed struct boot_params, which gets the image's set-up header.
 */
GByteArray *bzimage_unpack(const char *path, guint8 *boot_params,
			   GError **error);

/* Whether @path, of @size bytes, is a bzImage whose header promises more. */
bool bzimage_is_cut_short(const char *path, size_t size);

#endif /* IMAGE_BZIMAGE_H */
