/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nested host: an emulated PC that runs KVM, and is thrown away.
 *
 * Its root is this machine's, read-only under an overlay in its own memory, so
 * chaselab, QEMU, perf and the user's files all have the same paths inside.
 */
#ifndef SITE_NESTED_HOST_H
#define SITE_NESTED_HOST_H

#include "experiment/settings.h"
#include "machine/machine.h"

/* What the nested host needs for itself, QEMU's code and perf included. */
#define NESTED_BASE_BYTES (768ULL << 20)

#define NESTED_MAX_WRITABLE 2

/**
 * struct nested_config - a nested host
 * @kernel: its own, as for kernel_find()
 * @machine: its vcpus, memory_bytes, append, qemu_args, host_cpus and
 *           console_path, as for any machine
 * @spare_cpus: more CPUs, before those of @machine, that guests keep off
 * @writable: folders whose changes reach this machine; NULL ones are skipped
 */
struct nested_config {
	const char *kernel;
	struct machine_config machine;
	unsigned int spare_cpus;
	const char *writable[NESTED_MAX_WRITABLE];
};

/* Fails, with the remedy, if this machine lacks a program for it. */
bool nested_check(GError **error);

/* Fails if no nested host can take @setting. */
bool nested_check_knob(const struct host_setting *setting, GError **error);

/* How many to add to a host that is to have @cpus for its guests: 0 or 1. */
unsigned int nested_spare_cpus(unsigned int cpus);

/* Fetches a kernel for the host, and checks that it has what that takes. */
struct kernel *nested_find_kernel(const char *name, GError **error);

/* Returns the host with KVM, cgroup v2, debugfs and tracefs ready, or NULL. */
struct machine *nested_boot(const struct nested_config *config, u64 deadline_ns,
			    GError **error);

/*
 * A new vector for machine_exec() that runs @argv in the host's root, in our working
 * folder, with this chaselab first on its PATH.
 */
GPtrArray *nested_command(const char *const *argv);

/* Runs @argv in a new host, with our streams. Returns its status, or -1. */
int nested_exec(const struct nested_config *config, const char *const *argv,
		u64 timeout_ns, GError **error);

#endif /* SITE_NESTED_HOST_H */
