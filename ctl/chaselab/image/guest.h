/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the guests of a case and arm boot from. Cells that can share one do. */
#ifndef IMAGE_GUEST_H
#define IMAGE_GUEST_H

#include "experiment/experiment.h"
#include "machine/qemu.h"

struct guest_image {
	struct kernel *kernel;
	char *kernel_digest;
	char *command_digest; /* of its programs and libraries; NULL for a job */
	struct initramfs *initramfs;
	bool kvm;
};

/* An empty store for guest_image_get(). */
GHashTable *guest_image_store_new(void);

/*
 * Finds the kernel, builds the module and packs the programs, once for each
 * @store, so that editing them during a run changes no repeat. Relative paths
 * in a command start beside @experiment's file.
 */
const struct guest_image *guest_image_get(GHashTable *store,
					  const struct experiment *experiment,
					  const struct settings *settings,
					  GError **error);

/* The machine that @settings ask for. It points into @kit and @settings. */
struct vm_config kit_machine(const struct guest_image *kit,
			     const struct settings *settings);

/* Fails if the program that the command starts with is nowhere to be had. */
bool guest_image_check_command(const struct experiment *experiment,
			       const struct settings *settings, GError **error);

#endif /* IMAGE_GUEST_H */
