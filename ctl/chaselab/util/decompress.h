/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef UTIL_DECOMPRESS_H
#define UTIL_DECOMPRESS_H

#include <glib.h>

/* The contents of a file that may be compressed, as kernel modules are. */
GByteArray *decompress_file(const char *path, GError **error);

#endif /* UTIL_DECOMPRESS_H */
