// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "doctor/checks.h"
#include "host/attribute.h"
#include "host/cgroups.h"
#include "host/counters.h"
#include "host/describe.h"
#include "host/module.h"
#include "host/ple.h"
#include "host/swap.h"
#include "host/sysfs.h"
#include "machine/accel.h"
#include "machine/share.h"
#include "nested/nested.h"
#include "observe/kvmstat.h"
#include "observe/perf.h"
#include "util/error.h"
#include "util/paths.h"

static bool has_program(const char *name, const char *package, GError **error)
{
	g_autofree char *path = g_find_program_in_path(name);

	return path || lab_fail(error, "%s is not installed: install %s", name,
				package);
}

static bool check_qemu(GError **error)
{
	const struct arch *arch = arch_native();

	if (!arch)
		return lab_fail(error, "this machine is not x86-64 or arm64");
	return qemu_check(arch, error);
}

static bool check_parts(GError **error)
{
	g_autofree char *chasectl = paths_chasectl(error);
	g_autofree char *agent = chasectl ? paths_agent(error) : NULL;

	return agent && has_program("busybox", "busybox-static", error) &&
	       has_program("make", "make", error) &&
	       has_program("gcc", "gcc", error);
}

static bool check_kernel(GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(kernel_t) kernel = kernel_find_local(NULL, &cause);

	if (kernel)
		return true;
	if (cause)
		return lab_fail(error, "%s", cause->message);
	return lab_fail(
		error,
		"none is installed with its headers; 'chaselab kernel' fetches Debian's, as the first run would");
}

static bool check_kvm(GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_find_local(NULL, NULL);
	g_autofree char *why_not = NULL;

	if (access("/dev/kvm", R_OK | W_OK))
		return lab_fail(
			error, "/dev/kvm: %s; %s, or use --nested",
			g_strerror(errno),
			errno == EACCES ?
				"join the group kvm" :
				"turn on virtualization in the firmware");
	/* Known to work there, and too slow for the deadline of a trial. */
	if (nested_inside())
		return true;
	if (!kernel)
		return lab_fail(
			error,
			"only a trial boot can tell, and that needs a kernel");
	return accel_trial(kernel, &why_not) ||
	       lab_fail(error,
			"%s; guests are emulated, unless you use --nested",
			why_not);
}

static bool check_share(GError **error)
{
	g_autofree char *daemon = share_find_daemon(error);

	return daemon;
}

static bool check_ple(GError **error)
{
	return ple_check_hardware(error) &&
	       module_check_reload(module_kvm_vendor(), error);
}

static bool check_thp(GError **error)
{
	return thp_check("never", false, error) &&
	       thp_check("always", false, error);
}

static bool check_zram(GError **error)
{
	return swap_check("zram:1g", error);
}

static bool check_counters(GError **error)
{
	g_autofree char *dir = sysfs_path(KVMSTAT_DIR);

	if (counter_file(dir, "exits") != SAMPLE_UNKNOWN)
		return true;
	return lab_fail(
		error,
		"cannot read %s: that takes root, a mounted debugfs, and no kernel lockdown",
		KVMSTAT_DIR);
}

static bool check_pressure(GError **error)
{
	return counter_pressure_ns("/proc/pressure", "cpu") != SAMPLE_UNKNOWN ||
	       lab_fail(error,
			"the kernel needs CONFIG_PSI, and psi=1 at boot");
}

static bool check_run_delay(GError **error)
{
	pid_t self = getpid();

	return counter_threads(self, &self, 1).delay_ns != SAMPLE_UNKNOWN ||
	       lab_fail(error, "the kernel needs CONFIG_SCHED_INFO");
}

static bool check_perf(GError **error)
{
	struct perf_plan plan;

	if (!perf_probe(&plan, error))
		return false;
	return plan.exits ||
	       lab_fail(
		       error,
		       "perf can sample, and cannot trace exits: that takes KVM, root and a mounted tracefs");
}

static bool check_pmu(GError **error)
{
	return describe_has_pmu() ||
	       lab_fail(
		       error,
		       "profiles use a timer instead; use bare metal, or give this machine a virtual PMU");
}

static bool check_leftovers(GError **error)
{
	return !journal_count_dead() ||
	       lab_fail(
		       error,
		       "a killed run has left changes: run 'sudo chaselab restore'");
}

const struct check doctor_checks[] = {
	{ "qemu", "guests", true, check_qemu },
	{ "tools", "the module, and the guests' programs", true, check_parts },
	{ "kernel", "a guest kernel, without a download", false, check_kernel },
	{ "kvm", "guests at the hardware's speed", false, check_kvm },
	{ "nested", "--nested", false, nested_check },
	{ "virtiofs", "share", false, check_share },
	{ "cgroups", "a group for each guest, and memory limits", false,
	  cgroups_check },
	{ "ple", "ple_* or pause_filter_* settings", false, check_ple },
	{ "thp", "the thp setting", false, check_thp },
	{ "lru_gen", "the lru_gen setting", false, lru_gen_check },
	{ "zram", "swap = zram:SIZE", false, check_zram },
	{ "counters", "KVM's counters for each guest", false, check_counters },
	{ "pressure", "memory and CPU pressure", false, check_pressure },
	{ "delay", "the run delay of vCPU threads", false, check_run_delay },
	{ "perf", "--profile and top, with exits", false, check_perf },
	{ "pmu", "profiles by cycles", false, check_pmu },
	{ "restored", "a host as it was before the last run", false,
	  check_leftovers },
	{}
};
