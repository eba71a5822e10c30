/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A nested host: an emulated machine that runs KVM, and is thrown away. */
#ifndef SITE_NESTED_HOST_H
#define SITE_NESTED_HOST_H

#include "run/host/traits.h"
#include "run/machine/relay.h"
#include "run/site/site.h"

/* What the nested host needs for itself, QEMU's code and perf included. */
#define NESTED_BASE_BYTES (768ULL << 20)

#define NESTED_MAX_WRITABLE 2

struct vendor;

/**
 * struct nested_config - a nested host
 * @vendor: its kind
 * @kernel: its own, as for kernel_find()
 * @machine: its vcpus, memory_bytes, append, qemu_args, host_cpus and
 *           console_path, as for any machine
 * @spare_cpus: more CPUs, before those of @machine, that guests keep off
 * @writable: directories whose changes reach this machine; NULL ones are skipped
 * @network: it has what vhost-net takes, if its kernel does
 * @traced: its repeats will be traced
 * @guest: what its guests boot from, if it is to come with that
 */
struct nested_config {
	const struct vendor *vendor;
	const char *kernel;
	struct machine_config machine;
	unsigned int spare_cpus;
	const char *writable[NESTED_MAX_WRITABLE];
	bool network;
	bool traced;
	const struct guest_image *guest;
};

/**
 * struct vendor - a kind of nested host
 * @name: as nested_vendor has it
 * @title: as messages have it
 * @arch: its architecture, and its guests'
 * @host: what the preflight needs, but for its CPUs and memory
 * @traits: what the chaselab inside is told, but for the spare CPUs
 * @transport: as for initramfs_new_guest()
 * @drivers: the modules that it cannot do without
 * @add_driver: packs one
 * @results_dir: where repeats are saved inside, if it cannot reach our directory
 * @spare_cpus: how many to add to @cpus; may be NULL
 * @prepare: completes @image and @machine, and adds to @setup the command that
 *           gets KVM, cgroup v2 and modprobe ready
 * @command: a new vector for machine_exec() that runs @argv there, with this
 *           chaselab on its PATH
 */
struct vendor {
	const char *name;
	const char *title;
	const struct arch *arch;
	struct site_host host;
	struct host_traits traits;
	const char *transport;
	const char *drivers[4];
	bool (*add_driver)(struct initramfs *image, const struct kernel *kernel,
			   const char *name, GError **error);
	const char *results_dir;
	unsigned int (*spare_cpus)(unsigned int cpus);
	bool (*prepare)(const struct nested_config *config,
			struct initramfs *image, struct machine_config *machine,
			GPtrArray *setup, GError **error);
	GPtrArray *(*command)(const char *const *argv);
};

extern const struct vendor amd_host, intel_host, arm64_host;

/* The one with that @name, or with none, the first of this machine's architecture; or NULL. */
const struct vendor *nested_vendor(const char *name);

/* Each fails, with the remedy, if this machine lacks a program for it. */
bool intel_host_check(GError **error);
bool arm64_host_check(GError **error);

/* What every vendor's checks include. */
bool nested_check_kmod(GError **error);
bool nested_check_hardware(const struct host_setting *setting, GError **error);

/* For the cells of @experiment without nested_vendor, or nested_memory. */
const struct vendor *nested_default_vendor(const struct experiment *experiment);
u64 nested_default_memory_bytes(const struct experiment *experiment);

/* Fetches a kernel for the host, and checks that it has what that takes. */
struct kernel *nested_find_kernel(const struct vendor *vendor, const char *name,
				  GError **error);

/* Returns the host with KVM, cgroup v2, debugfs and tracefs ready, or NULL. */
struct machine *nested_boot(const struct nested_config *config, u64 deadline_ns,
			    GError **error);

/* Runs a program in a new host, with our streams. Returns its status, or -1. */
int nested_exec(const struct nested_config *config,
		const struct relay_request *request, u64 timeout_ns,
		GError **error);

#endif /* SITE_NESTED_HOST_H */
