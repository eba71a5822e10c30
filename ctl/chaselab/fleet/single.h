/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One guest for one command: what "chaselab exec" does. */
#ifndef FLEET_SINGLE_H
#define FLEET_SINGLE_H

#include "machine/machine.h"

/**
 * struct single - the guest, and what to do in it
 * @config: the machine; the kernel, the image and KVM are filled in
 * @kernel: as for kernel_find()
 * @programs: host programs to pack, or NULL
 * @copies: files and folders to pack, each PATH or PATH:DEST; or NULL
 * @pidfile: gets QEMU's process id once the guest is up, or NULL
 * @timeout_ns: from the start of the boot; U64_MAX for none
 * @load: load kchase.ko before the command
 * @strict: fail if the guest's kernel reports trouble
 * @dry_run: only print QEMU's command line
 */
struct single {
	struct machine_config config;
	const char *kernel;
	const char *const *programs;
	const char *const *copies;
	const char *pidfile;
	u64 timeout_ns;
	bool load;
	bool strict;
	bool dry_run;
};

/* Returns the exit status of @command, or -1 with @error set. */
int single_run(const struct single *single, const char *const *command,
	       GError **error);

#endif /* FLEET_SINGLE_H */
