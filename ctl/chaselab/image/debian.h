/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Debian's kernels, unpacked in the cache and never installed. A name is an
 * exact release; a series such as "6.12", for its cloud kernel, or "6.12-rt";
 * or DEBIAN_ANY.
 */
#ifndef IMAGE_DEBIAN_H
#define IMAGE_DEBIAN_H

#include <glib.h>

#define DEBIAN_ANY "default"

/* The newest release in the cache that @name fits, or NULL. */
char *debian_cached(const char *name);

/* The same, with a download if the cache has none. */
char *debian_fetch(const char *name, GError **error);

/* The folder that the packages of @release are unpacked in. */
char *debian_root(const char *release);

#endif /* IMAGE_DEBIAN_H */
