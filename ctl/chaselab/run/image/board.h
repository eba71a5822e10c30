/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a QEMU guest has its virtio devices: on virtio-mmio in a small machine,
 * which boots sooner, or on PCI if the kernel or QEMU cannot have that.
 */
#ifndef IMAGE_BOARD_H
#define IMAGE_BOARD_H

#include "run/image/initramfs.h"

/* Whether a kernel with the .config text @config gets PCI. */
bool board_wants_pci(const struct arch *arch, const char *config);

/* As initramfs_new_guest(). Fails if the kernel could not find its devices. */
struct initramfs *board_new_guest(const struct kernel *kernel, bool summed,
				  GError **error);

#endif /* IMAGE_BOARD_H */
