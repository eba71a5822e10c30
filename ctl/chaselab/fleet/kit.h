/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the guests of a case and arm boot from. Cells that can share one do. */
#ifndef FLEET_KIT_H
#define FLEET_KIT_H

#include "experiment/experiment.h"
#include "guest/qemu.h"

struct kit {
	struct kernel *kernel;
	char *kernel_digest;
	char *command_digest; /* of its programs and libraries; NULL for a job */
	struct initramfs *image;
	bool kvm;
};

/* An empty store for kit_get(). */
GHashTable *kit_store_new(void);

/*
 * Finds the kernel, builds the module and packs the programs, once for each
 * @store, so that editing them during a run changes no repeat. Relative paths
 * in a command start beside @experiment's file.
 */
const struct kit *kit_get(GHashTable *store,
			  const struct experiment *experiment,
			  const struct settings *settings, GError **error);

/* The machine that @settings ask for. It points into @kit and @settings. */
struct vm_config kit_machine(const struct kit *kit,
			     const struct settings *settings);

/* Fails if the program that the command starts with is nowhere to be had. */
bool kit_check_command(const struct experiment *experiment,
		       const struct settings *settings, GError **error);

#endif /* FLEET_KIT_H */
