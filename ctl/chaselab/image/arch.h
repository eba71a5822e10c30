/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that differs between the architectures of guests. */
#ifndef IMAGE_ARCH_H
#define IMAGE_ARCH_H

#include <stdbool.h>

/*
 * QEMU emulates "rep stosb" and "rep movsb" a byte at a time. A guest that is
 * not told that they are fast clears its pages six times faster.
 */
#define ARCH_X86_EMULATED_CPU "max,erms=off,fsrm=off"

/* An architecture. */
struct arch {
	const char *name; /* as uname -m has it */
	/* The option that marks a kernel as this architecture's. */
	const char *config;
	const char *kbuild; /* kbuild's ARCH */
	const char *cross_compile; /* the prefix of Debian's cross compiler */
	const char *image; /* the bootable image, within a build tree */
	const char *qemu; /* the emulator, by a name that starts it here */
	const char *machine; /* a small machine with virtio-mmio, or NULL */
	const char *pci_machine; /* a machine with PCI */
	const char *kvm_machine; /* more options for the one without, on KVM */
	const char *host_cpu; /* options for KVM's model "host" */
	const char *emulated_cpu; /* the CPU model without KVM */
	const char *append; /* the console, and a reset that ends QEMU */
	unsigned int elf_machine; /* e_machine of its programs */
};

/* The architecture of a kernel with the .config text @config, or NULL. */
const struct arch *arch_from_config(const char *config);

/* Whether this machine runs @arch's programs. */
bool arch_is_native(const struct arch *arch);

/* This machine's architecture, or NULL if no guest can have it. */
const struct arch *arch_native(void);

/* The rate of this machine's time stamp counter, or 0 if it has none. */
unsigned int arch_tsc_khz(void);

#endif /* IMAGE_ARCH_H */
