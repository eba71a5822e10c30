// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/utsname.h>
#include <unistd.h>

#include "run/host/attribute.h"
#include "run/host/cpus.h"
#include "run/host/describe.h"
#include "run/host/module.h"
#include "run/host/sysfs.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#define MEMORY_DIR "/sys/devices/system/memory"
#define CPU0	   "/sys/devices/system/cpu/cpu0"

/* Hardware is read from the real host: reading it changes nothing. */
static void add_line(json_object *host, const char *key, const char *path)
{
	g_autofree char *text = file_text(path, NULL);
	g_autofree char *value = text_first_match(text, "^(.+)$");

	json_set_text(host, key, value);
}

/* arm64 has numbers for names, and may have cores of several kinds. */
static char *name_arm_cores(const char *cpuinfo)
{
	g_autoptr(GRegex) regex = g_regex_new(
		"^CPU implementer\\s*: (\\w+)(?s:.*?)^CPU part\\s*: (\\w+)",
		G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GString) all = g_string_new(NULL);
	g_autoptr(GMatchInfo) match = NULL;

	g_regex_match(regex, cpuinfo ?: "", 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *one = g_match_info_expand_references(
			match, "arm64 implementer \\1 part \\2", NULL);

		if (!strstr(all->str, one))
			g_string_append_printf(all, "%s%s",
					       all->len ? ", " : "", one);
	}
	return all->len ? g_strdup(all->str) : NULL;
}

static void add_cpu(json_object *host)
{
	g_autofree char *cpuinfo = file_text("/proc/cpuinfo", NULL);
	g_autofree char *model = NULL;
	g_autofree char *hypervisor = NULL;

	model = text_first_match(cpuinfo, "^model name\\s*: (.+)$");
	model = model ?: name_arm_cores(cpuinfo);
	hypervisor = text_first_match(cpuinfo, "^flags\\s*:.* (hypervisor)\\b");
	json_set_text(host, "cpu_model", model);
	json_set_u64(host, "cpus", cpus_online());
	/* Only x86 tells. */
	if (g_regex_match_simple("^flags", cpuinfo ?: "", G_REGEX_MULTILINE, 0))
		json_set_bool(host, "virtualized", hypervisor);
	json_set_bool(host, "pmu", describe_has_pmu());
	add_line(host, "smt", "/sys/devices/system/cpu/smt/control");
	add_line(host, "numa_nodes", "/sys/devices/system/node/online");
	/* Before Linux 5.16, seccomp brings mitigations, and so QEMU's sandbox does. */
	add_line(host, "ssb",
		 "/sys/devices/system/cpu/vulnerabilities/spec_store_bypass");
	add_line(host, "governor", CPU0 "/cpufreq/scaling_governor");
}

bool describe_has_pmu(void)
{
	g_autoptr(GDir) dir =
		g_dir_open("/sys/bus/event_source/devices", 0, NULL);
	const char *name;

	/* Hybrid CPUs have cpu_core and cpu_atom. */
	while (dir && (name = g_dir_read_name(dir)))
		if (!strcmp(name, "cpu") || g_str_has_prefix(name, "cpu_") ||
		    g_str_has_prefix(name, "armv"))
			return true;
	return false;
}

const char *describe_apicv(void)
{
	g_autofree char *value =
		sysfs_read("/sys/module/kvm_intel/parameters/enable_apicv") ?:
			sysfs_read("/sys/module/kvm_amd/parameters/avic");

	return !value ? NULL : attribute_equal(value, "Y") ? "on" : "off";
}

uint64_t describe_memory_bytes(void)
{
	long pages = sysconf(_SC_PHYS_PAGES);

	return pages < 0 ? 0 : (uint64_t)pages * getpagesize();
}

/* What the kernel has left over varies from boot to boot, and this does not. */
static u64 installed_memory_bytes(void)
{
	g_autoptr(GDir) dir = g_dir_open(MEMORY_DIR, 0, NULL);
	g_autofree char *size = file_text(MEMORY_DIR, "block_size_bytes");
	const char *name;
	u64 blocks = 0;

	while (dir && (name = g_dir_read_name(dir)))
		blocks += g_str_has_prefix(name, "memory") &&
			  g_ascii_isdigit(name[strlen("memory")]);
	if (!blocks || !size)
		return describe_memory_bytes();
	return blocks * g_ascii_strtoull(size, NULL, 16);
}

/* The nested host's TSC rate is measured anew for each run, and is no choice. */
static void add_cmdline(json_object *host)
{
	g_autoptr(GRegex) rate = g_regex_new(" (tsc_early_khz|lpj)=\\d+|\n",
					     G_REGEX_RAW, 0, NULL);
	g_autofree char *text = file_text("/proc/cmdline", NULL);
	g_autofree char *line = NULL;

	if (text)
		line = g_regex_replace_literal(rate, text, -1, 0, "", 0, NULL);
	json_set_text(host, "kernel_cmdline", line);
}

static void add_build(json_object *host, const char *key, const char *module)
{
	g_autofree char *id = module ? build_id_of(module) : NULL;

	json_set_text(host, key, id);
}

/* The TSC has another name for a second after the boot. */
char *describe_clocksource(void)
{
	g_autofree char *text = sysfs_read(CLOCKSOURCE_FILE);

	return text_first_match(text, "^(.+?)(?:-early)?$");
}

json_object *describe_host(void)
{
	g_autofree char *clocksource = describe_clocksource();
	g_autofree char *build = build_id_of_kernel();
	json_object *host = json_object_new_object();
	struct utsname names = { 0 };

	uname(&names);
	json_set_text(host, "name", names.nodename);
	add_line(host, "boot_id", "/proc/sys/kernel/random/boot_id");
	json_set_text(host, "kernel", names.release);
	json_set_text(host, "kernel_version", names.version);
	json_set_text(host, "kernel_build_id", build);
	add_cmdline(host);
	add_build(host, "kvm_build_id", "kvm");
	add_build(host, "kvm_vendor_build_id", module_kvm_vendor());
	json_set_text(host, "arch", names.machine);
	add_cpu(host);
	json_set_u64(host, "memory_bytes", installed_memory_bytes());
	json_set_text(host, "clocksource", clocksource);
	json_object_object_add(host, "settings", describe_settings());
	return host;
}

json_object *describe_settings(void)
{
	g_autofree char *controllers =
		sysfs_read("/sys/fs/cgroup/cgroup.subtree_control");
	json_object *state = json_object_new_object();

	knobs_describe(state);
	/* With it, the scheduler weighs the whole fleet as one against other work. */
	if (controllers)
		json_set_text(state, "root_cpu_controller",
			      g_regex_match_simple("\\bcpu\\b", controllers, 0,
						   0) ?
				      "on" :
				      "off");
	attribute_describe(state, "zswap", ZSWAP_FILE);
	attribute_describe(state, "swappiness", "/proc/sys/vm/swappiness");
	attribute_describe(state, "ksm", "/sys/kernel/mm/ksm/run");
	attribute_describe(state, "numa_balancing",
			   "/proc/sys/kernel/numa_balancing");
	return state;
}
