// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/machine/qemu.h"
#include "run/machine/relay.h"
#include "run/site/nested_host.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/paths.h"

bool nested_check_kmod(GError **error)
{
	return paths_has("/usr/sbin", "depmod") ||
	       paths_has("/sbin", "depmod") ||
	       lab_fail(
		       error,
		       "the nested host needs depmod and modprobe: install kmod");
}

bool nested_check_hardware(const struct host_setting *setting, GError **error)
{
	if (!strcmp(setting->name, "swap") && setting->value[0] == '/')
		return lab_fail(error,
				"the nested host has no disks; use zram:SIZE");
	if (strstr(setting->name, "/cpu/smt/"))
		return lab_fail(error,
				"the nested host has no SMT; use bare metal");
	return true;
}

/* What depends on the kernel. */
static struct initramfs *begin_image(const struct vendor *vendor,
				     const struct kernel *kernel, bool traced,
				     GError **error)
{
	/* zram, and its compressors up to Linux 6.11; only swap needs them. */
	static const char *const wanted[] = { "lzo_rle", "lzo", "lz4", "zram" };
	g_autoptr(initramfs_t) image = NULL;
	const char *const *name;
	size_t i;

	if (kernel->arch != vendor->arch)
		lab_fail(
			error,
			"the %s nested host needs a kernel for %s, and %s is for %s: set nested_vendor",
			vendor->title, vendor->arch->debian, kernel->build_dir,
			kernel->arch->debian);
	else if (qemu_check(kernel->arch, error))
		image = initramfs_new_guest(kernel, vendor->transport, false,
					    error);
	if (!image)
		return NULL;
	/* A kprobe needs the call sites that a bare driver lacks. */
	for (name = vendor->drivers; *name; name++)
		if (!(traced ? initramfs_add_driver :
			       vendor->add_driver)(image, kernel, *name, error))
			return NULL;
	for (i = 0; i < ARRAY_SIZE(wanted); i++)
		vendor->add_driver(image, kernel, wanted[i], NULL);
	return g_steal_pointer(&image);
}

struct kernel *nested_find_kernel(const struct vendor *vendor, const char *name,
				  GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_find(name, error);
	g_autoptr(initramfs_t) image =
		kernel ? begin_image(vendor, kernel, false, error) : NULL;

	return image ? g_steal_pointer(&kernel) : NULL;
}

static bool add_traits(struct initramfs *image,
		       const struct nested_config *config, GError **error)
{
	struct host_traits traits = config->vendor->traits;
	g_autoptr(json_object) file = NULL;

	traits.spare_cpus = config->spare_cpus;
	file = host_traits_save(&traits);
	return initramfs_add_json(image, HOST_TRAITS_FILE, file, error);
}

static struct machine *boot(const struct nested_config *config,
			    const struct kernel *kernel, u64 deadline_ns,
			    GError **error)
{
	g_autoptr(initramfs_t) image =
		begin_image(config->vendor, kernel, config->traced, error);
	struct machine_config machine = config->machine;
	g_autoptr(GPtrArray) setup = argv_new();
	g_autoptr(machine_t) host = NULL;
	const char *const *name;

	for (name = ARGV("tun", "bridge", "vhost_net");
	     image && config->network && *name; name++)
		config->vendor->add_driver(image, kernel, *name, NULL);
	machine.vcpus += config->spare_cpus;
	machine.kernel = kernel;
	machine.image = image;
	if (image && add_traits(image, config, error) &&
	    config->vendor->prepare(config, image, &machine, setup, error) &&
	    initramfs_finish(image, error))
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

struct machine *nested_boot(const struct nested_config *config, u64 deadline_ns,
			    GError **error)
{
	g_autoptr(kernel_t) kernel = NULL;
	struct machine *host;

	if (config->vendor->host.check_installed(error))
		kernel = kernel_find(config->kernel, error);
	if (!kernel)
		return NULL;
	host = boot(config, kernel, deadline_ns, error);
	if (!host && !loop_signal())
		g_prefix_error(error, "the nested host: ");
	return host;
}

int nested_exec(const struct nested_config *config,
		const struct relay_request *request, u64 timeout_ns,
		GError **error)
{
	static const struct settings plain;
	g_autoptr(GHashTable) images = guest_image_store_new();
	struct relay_request inside = *request;
	struct nested_config whole = *config;
	g_autoptr(GPtrArray) command = NULL;
	g_autoptr(machine_t) host = NULL;
	u64 deadline_ns;
	int status;

	arch_choose(config->vendor->arch);
	/* Inside there is no network, and a build would take many minutes. */
	whole.guest = guest_image_get(images, &plain, error);
	deadline_ns = loop_after(timeout_ns);
	host = whole.guest ? nested_boot(&whole, deadline_ns, error) : NULL;
	if (!host)
		return -1;
	command = config->vendor->command(request->argv);
	inside.argv = STRV(command);
	status = relay_run(host, &inside, deadline_ns, error);
	machine_shut_down(host);
	if (status < 0)
		machine_explain(host, error);
	return status;
}
