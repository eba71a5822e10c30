/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a virtual machine is made of, and QEMU's command line for it. */
#ifndef MACHINE_QEMU_H
#define MACHINE_QEMU_H

#include <sched.h>

#include <kchase/base.h>

#include "image/initramfs.h"

#define VM_MAX_SHARES 4
#define VM_MAX_VCPUS  255
#define VM_MIN_MEMORY (96UL << 20)

/* Where guests have the folder that the user shares. */
#define GUEST_SHARE	"/share"
#define GUEST_SHARE_TAG "share"

/* Commands that get a guest ready. */
#define GUEST_LOAD_MODULE ARGV("insmod", GUEST_MODULE)
#define GUEST_MOUNT_SHARE \
	ARGV("mount", "-t", "virtiofs", GUEST_SHARE_TAG, GUEST_SHARE)

/**
 * struct vm_share - a host folder that the guest can mount
 * @dir: the folder; NULL ends the list
 * @tag: for "mount -t virtiofs TAG", which needs the driver virtiofs
 * @cache: virtiofsd's policy; NULL for "auto"
 * @read_only: the daemon cannot write to it, whatever the guest asks
 */
struct vm_share {
	const char *dir;
	const char *tag;
	const char *cache;
	bool read_only;
};

/**
 * struct vm_config - a virtual machine; what it points to must outlive it
 * @kernel: what it boots
 * @image: its finished initramfs
 * @kvm: use KVM rather than emulation
 * @kvm_host: a PC whose emulated CPU can run KVM, in place of a microVM
 * @vcpus: at least 1
 * @memory_bytes: rounded up to a MiB
 * @cpu: QEMU's CPU model, or NULL
 * @append: more for the kernel's command line, or NULL
 * @qemu_args: more for QEMU's, or NULL
 * @shares: host folders
 * @paused: wait for vm_resume() before the first instruction
 * @host_cpus: the CPUs that QEMU and virtiofsd may use, or NULL
 * @cgroup_dir: the cgroup that they start in, or NULL
 * @console_path: a file that the console is added to, or NULL
 */
struct vm_config {
	const struct kernel *kernel;
	const struct initramfs *image;
	bool kvm;
	bool kvm_host;
	unsigned int vcpus;
	u64 memory_bytes;
	const char *cpu;
	const char *append;
	const char *const *qemu_args;
	struct vm_share shares[VM_MAX_SHARES + 1];
	bool paused;
	const cpu_set_t *host_cpus;
	const char *cgroup_dir;
	const char *console_path;
};

/* The descriptors that QEMU inherits. One follows for each share. */
enum qemu_fd {
	QEMU_FD_FIRST = 3,
	QEMU_FD_INITRD = QEMU_FD_FIRST,
	QEMU_FD_CONSOLE,
	QEMU_FD_PORT,
	QEMU_FD_QMP,
	QEMU_FD_SHARES,
};

/* The command line, as a vector from argv_new(). It ignores @config->image. */
GPtrArray *qemu_command(const struct vm_config *config);

/* Fails, with the remedy, if the emulator for @arch is not installed. */
bool qemu_check(const struct arch *arch, GError **error);

/* Such as "7.2.22", or NULL if @program does not say. Do not free it. */
const char *qemu_version(const char *program);

#endif /* MACHINE_QEMU_H */
