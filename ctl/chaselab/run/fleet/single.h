/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One guest for one command: what "chaselab exec" does. */
#ifndef FLEET_SINGLE_H
#define FLEET_SINGLE_H

#include "run/machine/machine.h"

/* The guest, and what to do in it. */
struct single {
	struct machine_config config; /* less the kernel, the image and KVM */
	const char *kernel; /* as for kernel_find() */
	const char *const *programs; /* host programs to pack, or NULL */
	/* To pack, each PATH or PATH:DEST; or NULL. */
	const char *const *copies;
	const char *pidfile; /* gets QEMU's pid once the guest is up, or NULL */
	u64 timeout_ns; /* from the start of the boot; U64_MAX for none */
	bool load; /* load kchase.ko before the command */
	bool strict; /* fail if the guest's kernel reports trouble */
	bool dry_run; /* only print QEMU's command line */
};

/* Returns the exit status of @command, or -1 with @error set. */
int single_run(const struct single *single, const char *const *command,
	       GError **error);

#endif /* FLEET_SINGLE_H */
