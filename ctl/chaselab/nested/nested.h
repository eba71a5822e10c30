/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nested host: an emulated PC that runs KVM, and is thrown away.
 *
 * Its root is this machine's, read-only under an overlay in its own memory, so
 * chaselab, QEMU, perf and the user's files all have the same paths inside.
 */
#ifndef NESTED_NESTED_H
#define NESTED_NESTED_H

#include "machine/machine.h"

/* What the nested host needs for itself, QEMU's code and perf included. */
#define NESTED_BASE_BYTES (768ULL << 20)

#define NESTED_MAX_WRITABLE 2

/**
 * struct nested_config - a nested host
 * @kernel: its own, as for kernel_find()
 * @machine: its vcpus, memory_bytes, append, qemu_args, host_cpus and
 *           console_path, as for any machine
 * @writable: folders whose changes reach this machine; NULL ones are skipped
 */
struct nested_config {
	const char *kernel;
	struct vm_config machine;
	const char *writable[NESTED_MAX_WRITABLE];
};

/* Whether this process runs in a nested host. */
bool nested_inside(void);

/* Fails, with the remedy, if this machine lacks a program for it. */
bool nested_check(GError **error);

/* Fetches a kernel for the host, and checks that it has what that takes. */
bool nested_prepare_host(const char *kernel, GError **error);

/*
 * Fetches a kernel for the guests and builds its module. Inside, there is no
 * network for the one, and the other would take many minutes.
 */
bool nested_prepare_guests(const char *kernel, GError **error);

/* Returns the host with KVM, cgroup v2, debugfs and tracefs ready, or NULL. */
struct vm *nested_boot(const struct nested_config *config, u64 deadline_ns,
		       GError **error);

/*
 * A new vector for vm_exec() that runs @argv in the host's root, in our working
 * folder, with this chaselab first on its PATH.
 */
GPtrArray *nested_command(const char *const *argv);

/* Runs @argv in a new host, with our streams. Returns its status, or -1. */
int nested_exec(const struct nested_config *config, const char *const *argv,
		u64 timeout_ns, GError **error);

#endif /* NESTED_NESTED_H */
