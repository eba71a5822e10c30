/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A guest's image, ready made for a host that has no kernels and no compiler. */
#ifndef IMAGE_PACKED_H
#define IMAGE_PACKED_H

#include "run/image/guest.h"

/* Adds @guest to the files of that @host. */
bool packed_guest_add(struct initramfs *host, const struct guest_image *guest,
		      GError **error);

/* There: the image, which lasts. It fails if @settings need another. */
const struct guest_image *packed_guest_get(const struct settings *settings,
					   GError **error);

/* The same two steps for all images of a @store, in the directory @dir. */
bool packed_store_add(struct initramfs *host, GHashTable *store,
		      const char *dir, GError **error);
bool packed_store_load(GHashTable *store, const char *dir, GError **error);

#endif /* IMAGE_PACKED_H */
