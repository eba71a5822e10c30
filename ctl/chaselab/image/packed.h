/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A guest's image, ready made for a host that has no kernels and no compiler. */
#ifndef IMAGE_PACKED_H
#define IMAGE_PACKED_H

#include "image/guest.h"

/* Adds @guest to the files of that @host. */
bool packed_guest_add(struct initramfs *host, const struct guest_image *guest,
		      GError **error);

/* There: the image, which lasts. It fails if @settings need another. */
const struct guest_image *packed_guest_get(const struct settings *settings,
					   GError **error);

#endif /* IMAGE_PACKED_H */
