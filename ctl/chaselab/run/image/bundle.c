// SPDX-License-Identifier: GPL-2.0-or-later
#include <link.h>
#include <sys/auxv.h>

#include "run/image/bundle.h"
#include "util/file.h"
#include "util/paths.h"
#include "util/process.h"

#define INSTALL_S 1800

struct packer {
	struct initramfs *bundle;
	GError **error;
};

struct initramfs *bundle_new(GError **error)
{
	g_autofree char *agent = paths_agent(error);
	g_autofree char *chasectl = agent ? paths_chasectl(error) : NULL;
	g_autoptr(initramfs_t) bundle = chasectl ? initramfs_new_tar(error) :
						   NULL;

	if (!bundle ||
	    !initramfs_add_path(bundle, agent, "/chaselab-agent", error) ||
	    !initramfs_add_path(bundle, chasectl, "/chasectl", error))
		return NULL;
	return g_steal_pointer(&bundle);
}

bool bundle_add_source(struct initramfs *bundle, GError **error)
{
	bool installed;
	g_autofree char *source = paths_source(&installed, error);

	return source && initramfs_add_copy(bundle, "kmod", source, error) &&
	       initramfs_add_copy(bundle, "include", source, error);
}

/* That strips them, and signs them if the kernel wants it. */
static bool add_built_modules(struct initramfs *bundle,
			      const struct kernel *kernel, GError **error)
{
	g_autofree char *dir = g_dir_make_tmp("chaselab.XXXXXX", error);
	g_autoptr(GPtrArray) argv = argv_new();
	g_autoptr(GPtrArray) env = kbuild_environment();
	const struct process_options options = { .env = (char **)STRV(env) };
	g_autofree char *output = NULL;
	bool ok;

	if (!dir)
		return false;
	argv_extend(argv, ARGV("make", "-s", "-C", kernel->build_dir,
			       "modules_install", "INSTALL_MOD_STRIP=1",
			       "DEPMOD=true"));
	argv_add(argv, "MODLIB=%s", dir);
	output = process_run(STRV(argv), &options, INSTALL_S, error);
	ok = output && initramfs_add_path(bundle, dir, "/kernel", error);
	file_remove_tree(dir);
	return ok;
}

bool bundle_add_kernel(struct initramfs *bundle, const struct kernel *kernel,
		       GError **error)
{
	g_autofree char *config =
		g_build_filename(kernel->build_dir, ".config", NULL);

	if (!initramfs_add_path(bundle, kernel->image, "/kernel/vmlinuz",
				error) ||
	    !initramfs_add_path(bundle, config, "/kernel/boot/config", error))
		return false;
	if (strcmp(kernel->modules_dir, kernel->build_dir) != 0)
		return initramfs_add_path(bundle, kernel->modules_dir,
					  "/kernel", error);
	return !paths_has(kernel->build_dir, "modules.order") ||
	       add_built_modules(bundle, kernel, error);
}

static int add_library(struct dl_phdr_info *info, size_t size G_GNUC_UNUSED,
		       void *data)
{
	const char *slash = strrchr(info->dlpi_name, '/');
	const struct packer *packer = data;
	g_autofree char *name = NULL;

	/* The program itself and the vDSO have no path. */
	if (!slash)
		return 0;
	name = info->dlpi_addr == getauxval(AT_BASE) ?
		       g_strdup("/loader") :
		       g_strconcat("/libraries", slash, NULL);
	return !initramfs_add_path(packer->bundle, info->dlpi_name, name,
				   packer->error);
}

bool bundle_add_self(struct initramfs *bundle, GError **error)
{
	struct packer packer = { bundle, error };

	return initramfs_add_path(bundle, "/proc/self/exe", "/chaselab",
				  error) &&
	       !dl_iterate_phdr(add_library, &packer);
}
