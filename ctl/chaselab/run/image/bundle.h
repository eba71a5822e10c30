/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What goes over ssh to a machine that is not ours, for one visit. */
#ifndef IMAGE_BUNDLE_H
#define IMAGE_BUNDLE_H

#include "run/image/initramfs.h"

/* The agent and chasectl. */
struct initramfs *bundle_new(GError **error);

/* Adds kmod/ and include/. */
bool bundle_add_source(struct initramfs *bundle, GError **error);

/* Adds the directory kernel/: the modules as they are installed, vmlinuz and boot/config. */
bool bundle_add_kernel(struct initramfs *bundle, const struct kernel *kernel,
		       GError **error);

/* Adds this program with its libraries, whatever that machine has of its own. */
bool bundle_add_self(struct initramfs *bundle, GError **error);

/* What runs it there, in the bundle's directory. */
#define BUNDLE_SELF "./loader --library-path libraries ./chaselab"

#endif /* IMAGE_BUNDLE_H */
