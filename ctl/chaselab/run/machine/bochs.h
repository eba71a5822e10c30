/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bochs as a provider of machines: a PC whose CPU has VMX with pause-loop exiting.
 * Its clock is the count of instructions, a billion to the second. It has no
 * virtio, so the agent uses old ports, and there are no shares.
 */
#ifndef MACHINE_BOCHS_H
#define MACHINE_BOCHS_H

#include "run/machine/machine.h"

#define BOCHS_MAX_MEMORY (2048ULL << 20)
#define BOCHS_MAX_CPUS	 8

extern const struct machine_kind bochs_machine;

/* Fails, with the remedy, if it is not installed. */
bool bochs_check(GError **error);

/* The rest is for the provider's own files. */

#define BOCHS_ROM_ADDRESS 0xd0000
#define BOCHS_RAM_ADDRESS 0xf00000

/*
 * Lays the kernel and initramfs of @config out as a boot loader would. @ram_fd
 * gets what is to be at BOCHS_RAM_ADDRESS, and @rom_fd an option ROM that jumps
 * there. The BIOS would take most of a minute to read them from a disk.
 */
bool bochs_load(const struct machine_config *config, const char *command_line,
		int ram_fd, int rom_fd, GError **error);

#endif /* MACHINE_BOCHS_H */
