// SPDX-License-Identifier: GPL-2.0-or-later
/* The AMD host. */
#include "run/host/knobs.h"
#include "run/host/ple.h"
#include "run/site/emulated.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/script.h"

SCRIPT(keep_tracepoints, "run/site/amd_tracepoints.sh");

static bool amd_host_check(GError **error)
{
	return emulated_check(&x86_arch, error);
}

static bool check_knob(const struct host_setting *setting, GError **error)
{
	struct param param;

	if (param_resolve(setting, &param) && ple_module_of(param.name))
		return lab_fail(
			error,
			"the nested host has no pause-loop exiting, as QEMU emulates none; use ple_* settings with nested_vendor = intel, or bare metal");
	return nested_check_hardware(setting, error);
}

/*
 * Whenever any emulated CPU loads x87 state, as at a switch of tasks, QEMU's
 * cpu_clear_ignne() rewrites CPU 0's flags without a lock. Those flags also say
 * whether nested paging is on. If CPU 0 enters or leaves a guest just then, the
 * guest triple-faults, or the host panics with "corrupted stack end". A single
 * CPU has no other to race with.
 */
static unsigned int spare_cpus(unsigned int cpus)
{
	return cpus > 1 && cpus < ARCH_X86_NARROW_VCPUS;
}

static bool prepare(const struct nested_config *config,
		    struct initramfs *image G_GNUC_UNUSED,
		    struct machine_config *machine, GPtrArray *setup,
		    GError **error)
{
	return emulated_prepare(
		config, machine,
		config->traced && machine->vcpus > 1 ? keep_tracepoints : "",
		setup, error);
}

const struct vendor amd_host = {
	.name = "amd",
	.title = "AMD",
	.arch = &x86_arch,
	.host = { .slowdown = 1,
		  .boot_ns = SECONDS(10),
		  .check_installed = amd_host_check,
		  .check_knob = check_knob },
	.traits = { .nested = true },
	.transport = "virtio_pci",
	.drivers = { "virtiofs", "overlay", "kvm_amd" },
	.add_driver = initramfs_add_driver,
	.spare_cpus = spare_cpus,
	.prepare = prepare,
	.command = emulated_command,
};
