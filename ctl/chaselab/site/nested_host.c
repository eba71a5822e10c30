// SPDX-License-Identifier: GPL-2.0-or-later
#include <elf.h>
#include <stdlib.h>

#include "host/knobs.h"
#include "host/ple.h"
#include "host/traits.h"
#include "machine/qemu.h"
#include "machine/relay.h"
#include "machine/share.h"
#include "site/nested_host.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/paths.h"

#define ROOT	    "/nested/root"
#define MODULE_ROOT "/run/chaselab-modules"
#define SYSTEM_PATH "/usr/sbin:/usr/bin:/sbin:/bin"

/*
 * For busybox's shell. The arguments are pairs of a share's tag and its folder.
 * modprobe gets a tree of its own, of the modules that the agent has loaded.
 *
 * With CAP_FOWNER, overlayfs would open files with O_NOATIME, which a virtiofsd
 * without root may do only to its own.
 */
static const char setup_script[] =
	"set -e\n"
	"hostname nested\n"
	"mkdir -p /nested/outside /nested/changes " ROOT "\n"
	"mount -t virtiofs -o ro root /nested/outside\n"
	"mount -t tmpfs changes /nested/changes\n"
	"cd /nested/changes\n"
	"mkdir upper work\n"
	"/usr/local/bin/setpriv --bounding-set -fowner \\\n"
	"	mount -t overlay -o lowerdir=/nested/outside,upperdir=upper,workdir=work root " ROOT
	"\n"
	"cd " ROOT "\n"
	"mount -t cgroup2 cgroup2 /sys/fs/cgroup\n"
	"for dir in proc sys dev; do mount -o rbind /$dir $dir; done\n"
	"mkdir -p run/chaselab\n"
	"mount -t tmpfs journal run/chaselab\n"
	"cp " HOST_TRAITS_FILE " run/chaselab\n"
	"while [ $# -gt 0 ]; do\n"
	"	mkdir -p \".$2\"\n"
	"	mount -t virtiofs \"$1\" \".$2\"\n"
	"	shift 2\n"
	"done\n"
	"modules=." MODULE_ROOT "/lib/modules/$(uname -r)\n"
	"mkdir -p $modules\n"
	"touch $modules/modules.order $modules/modules.builtin\n"
	"cp -r /lib/drivers $modules/kernel || true\n"
	"PATH=" SYSTEM_PATH " /bin/chroot . /usr/bin/env depmod -b " MODULE_ROOT
	"\n";

bool nested_check(GError **error)
{
	g_autofree char *daemon = share_find_daemon(error);

	if (!daemon)
		return false;
	if (!paths_has("/usr/sbin", "depmod") && !paths_has("/sbin", "depmod"))
		return lab_fail(
			error,
			"the nested host needs depmod and modprobe: install kmod");
	return true;
}

bool nested_check_knob(const struct host_setting *setting, GError **error)
{
	struct param param;

	if (param_resolve(setting, &param) && ple_module_of(param.name))
		return lab_fail(
			error,
			"the nested host has no pause-loop exiting, as QEMU emulates none; use bare metal");
	if (!strcmp(setting->name, "swap") && setting->value[0] == '/')
		return lab_fail(error,
				"the nested host has no disks; use zram:SIZE");
	return true;
}

/*
 * Whenever any emulated CPU loads x87 state, as at a switch of tasks, QEMU's
 * cpu_clear_ignne() rewrites CPU 0's flags without a lock. Those flags also say
 * whether nested paging is on. If CPU 0 enters or leaves a guest just then, the
 * guest triple-faults, or the host panics with "corrupted stack end". A single
 * CPU has no other to race with.
 */
unsigned int nested_spare_cpus(unsigned int cpus)
{
	return cpus > 1 && cpus < MACHINE_MAX_VCPUS;
}

static struct initramfs *build_image(const struct kernel *kernel,
				     unsigned int spare_cpus, GError **error)
{
	static const char *const needed[] = { "virtiofs", "overlay",
					      "kvm_amd" };
	/* zram, and its compressors up to Linux 6.11; only swap needs them. */
	static const char *const wanted[] = { "lzo_rle", "lzo", "lz4", "zram" };
	g_autoptr(initramfs_t) image = initramfs_new_guest(kernel, true, error);
	g_autoptr(json_object) traits = host_traits_save(&(struct host_traits){
		.nested = true, .spare_cpus = spare_cpus });
	const char *text = json_pretty(traits);
	size_t i;

	if (!image || !initramfs_add_program(image, "setpriv", error) ||
	    !initramfs_add_data(image, HOST_TRAITS_FILE, text, strlen(text),
				0644, error))
		return NULL;
	for (i = 0; i < G_N_ELEMENTS(needed); i++)
		if (!initramfs_add_driver(image, kernel, needed[i], error))
			return NULL;
	for (i = 0; i < G_N_ELEMENTS(wanted); i++)
		initramfs_add_driver(image, kernel, wanted[i], NULL);
	return initramfs_finish(image, error) ? g_steal_pointer(&image) : NULL;
}

/* Adds the shares to @machine, and their tags and folders to @setup. */
static bool add_shares(const struct nested_config *config,
		       struct machine_config *machine, GPtrArray *setup,
		       GError **error)
{
	static const char *const tags[NESTED_MAX_WRITABLE] = { "first",
							       "second" };
	struct machine_share *share = machine->shares;
	char real[PATH_MAX];
	size_t i;

	*share++ = (struct machine_share){
		.dir = "/", .tag = "root", .cache = "always", .read_only = true
	};
	for (i = 0; i < NESTED_MAX_WRITABLE; i++) {
		const char *dir = config->writable[i];

		if (!dir)
			continue;
		/* An absolute link would lead out of the new root. */
		if (!realpath(dir, real))
			return lab_fail(error, "cannot share %s: %s", dir,
					g_strerror(errno));
		*share++ = (struct machine_share){ .dir = dir, .tag = tags[i] };
		argv_extend(setup, ARGV(tags[i], real));
	}
	*share = (struct machine_share){};
	return true;
}

static struct machine *boot(const struct nested_config *config,
			    const struct kernel *kernel, u64 deadline_ns,
			    GError **error)
{
	g_autoptr(initramfs_t) image =
		build_image(kernel, config->spare_cpus, error);
	struct machine_config machine = config->machine;
	g_autoptr(GPtrArray) setup = argv_new();
	g_autoptr(machine_t) host = NULL;

	argv_extend(setup, ARGV("sh", "-c", setup_script, "sh"));
	if (!image || !add_shares(config, &machine, setup, error))
		return NULL;
	machine.kind = &qemu_machine;
	machine.vcpus += config->spare_cpus;
	machine.kernel = kernel;
	machine.image = image;
	machine.kvm = false;
	machine.kvm_host = true;
	host = machine_boot(&machine, deadline_ns, error);
	if (!host)
		return NULL;
	deadline_ns =
		MIN(deadline_ns, loop_after(SECONDS(MACHINE_BOOT_TIMEOUT_S)));
	if (machine_run(host, STRV(setup), -1, deadline_ns, error))
		return g_steal_pointer(&host);
	machine_explain(host, error);
	return NULL;
}

static struct kernel *find_host_kernel(const char *name, GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_find(name, error);

	if (!kernel || !qemu_check(kernel->arch, error))
		return NULL;
	if (kernel->arch->elf_machine == EM_X86_64 &&
	    arch_is_native(kernel->arch))
		return g_steal_pointer(&kernel);
	lab_fail(error, "the nested host needs an x86-64 kernel and machine");
	return NULL;
}

struct kernel *nested_find_kernel(const char *name, GError **error)
{
	g_autoptr(kernel_t) kernel = find_host_kernel(name, error);
	g_autoptr(initramfs_t) image = kernel ? build_image(kernel, 0, error) :
						NULL;

	return image ? g_steal_pointer(&kernel) : NULL;
}

struct machine *nested_boot(const struct nested_config *config, u64 deadline_ns,
			    GError **error)
{
	g_autoptr(kernel_t) kernel = NULL;
	struct machine *host;

	if (nested_check(error))
		kernel = find_host_kernel(config->kernel, error);
	if (!kernel)
		return NULL;
	host = boot(config, kernel, deadline_ns, error);
	if (!host && !loop_signal())
		g_prefix_error(error, "the nested host: ");
	return host;
}

/* Inside, another kernel is the running one, and must not become the default. */
static void add_default_kernel(GPtrArray *argv)
{
	g_autoptr(kernel_t) kernel = kernel_find_local(NULL, NULL);

	if (kernel && !g_getenv("KCHASE_KERNEL"))
		argv_add(argv, "KCHASE_KERNEL=%s", kernel->release);
}

static void add_environment(GPtrArray *argv)
{
	g_autofree char *self = paths_self();
	g_autofree char *own_dir = g_path_get_dirname(self);
	g_autofree char *cache = paths_cache("");
	g_auto(GStrv) env = g_get_environ();
	const char *path = g_getenv("PATH");
	char **entry;

	for (entry = env; *entry; entry++)
		if (g_regex_match_simple(
			    "^(HOME|LANG|LC_\\w+|LD_LIBRARY_PATH|KCHASE_\\w+|[A-Z]+SAN_OPTIONS)=",
			    *entry, G_REGEX_RAW, 0))
			argv_add(argv, "%s", *entry);
	argv_add(argv, "PATH=%s:%s%s" SYSTEM_PATH, own_dir, path ? path : "",
		 path ? ":" : "");
	argv_add(argv, "KCHASE_CACHE=%s", cache);
	add_default_kernel(argv);
	/* KCHASE_NESTED is for scripts, which can ask where they are. */
	argv_extend(argv,
		    ARGV("KCHASE_NESTED=1", "KCHASE_ACCEL=kvm",
			 "MODPROBE_OPTIONS=-C /dev/null -d " MODULE_ROOT));
}

GPtrArray *nested_command(const char *const *argv)
{
	g_autofree char *cwd = g_get_current_dir();
	GPtrArray *command = argv_new();

	argv_extend(command,
		    ARGV("chroot", ROOT, "/usr/bin/env", "-i", "-C", cwd));
	add_environment(command);
	/* env would take a program with = in its path for a variable. */
	argv_extend(command, ARGV("/bin/sh", "-c", "exec \"$@\"", "nested"));
	argv_extend(command, argv);
	return command;
}

int nested_exec(const struct nested_config *config, const char *const *argv,
		u64 timeout_ns, GError **error)
{
	g_autoptr(GPtrArray) command = NULL;
	g_autoptr(machine_t) host = NULL;
	g_autoptr(kernel_t) kernel = kernel_find(NULL, error);
	/* Inside there is no network, and a build would take many minutes. */
	g_autoptr(GBytes) module = kernel ? kbuild_kchase(kernel, error) : NULL;
	u64 deadline_ns;
	int status;

	if (!module)
		return -1;
	deadline_ns = loop_after(timeout_ns);
	host = nested_boot(config, deadline_ns, error);
	if (!host)
		return -1;
	command = nested_command(argv);
	status = relay_run(host, STRV(command), deadline_ns, error);
	machine_shut_down(host);
	if (status < 0)
		machine_explain(host, error);
	return status;
}
