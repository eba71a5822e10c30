/* SPDX-License-Identifier: GPL-2.0-or-later */
/* QEMU as a provider of machines. */
#ifndef MACHINE_QEMU_H
#define MACHINE_QEMU_H

#include "run/machine/machine.h"

extern const struct machine_kind qemu_machine;

/* Fails, with the remedy, if the emulator for @arch is not installed. */
bool qemu_check(const struct arch *arch, GError **error);

/* The rest is for the provider's own files. */

/* The descriptors that QEMU inherits. One follows for each share, and the NIC's. */
enum qemu_fd {
	QEMU_FD_FIRST = 3,
	QEMU_FD_INITRD = QEMU_FD_FIRST,
	QEMU_FD_CONSOLE,
	QEMU_FD_PORT,
	QEMU_FD_QMP,
	QEMU_FD_MEMORY,
	QEMU_FD_DISK,
	QEMU_FD_SHARES,
};

extern const struct machine_controls qemu_controls;

GPtrArray *qemu_command(const struct machine_config *config);

/* Whether its memory is shared, and is the one file QEMU_FD_MEMORY. */
bool qemu_has_memory_file(const struct machine_config *config);

/* Whether the user's own arguments have @option, with one dash or two. */
bool qemu_given(const struct machine_config *config, const char *option);

/* Asks the monitor for the vCPUs' threads, places them, and lets them run. */
bool qmp_place(struct machine *machine, const cpu_set_t *cpus, GError **error);

/* Returns the monitor's whole reply. */
json_object *qmp_query(struct machine *machine, const char *command,
		       GError **error);

/* @arguments are the members of a JSON object. */
bool qmp_tell(struct machine *machine, const char *command,
	      const char *arguments, GError **error);

#endif /* MACHINE_QEMU_H */
