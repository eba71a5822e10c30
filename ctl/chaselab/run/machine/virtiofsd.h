/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between QEMU's own virtiofsd and the one written in Rust. */
#ifndef MACHINE_VIRTIOFSD_H
#define MACHINE_VIRTIOFSD_H

#include "run/machine/machine.h"

/* The daemon's path, or NULL with the remedy in @error. */
char *virtiofsd_find(GError **error);

/* The sandboxes in which it may serve @dir, best first, and then NULL. */
const char *const *virtiofsd_sandboxes(const char *daemon, const char *dir);

/* A vector from argv_new(). The daemon accepts from descriptor 3. */
GPtrArray *virtiofsd_command(const char *daemon, const char *sandbox,
			     const struct machine_share *share);

#endif /* MACHINE_VIRTIOFSD_H */
