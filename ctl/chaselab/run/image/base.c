// SPDX-License-Identifier: GPL-2.0-or-later
/* What every guest has: the agent, busybox, chasectl and the module. */
#include "run/image/foreign.h"
#include "run/image/programs.h"
#include "util/error.h"
#include "util/paths.h"

/* Packs one of the programs that must suit @kernel. Frees @path. */
static bool add_own(struct initramfs *image, const struct kernel *kernel,
		    char *path, const char *name, GError **error)
{
	g_autofree char *owned = path;
	struct elf_program elf;

	if (!owned || !elf_read(owned, &elf, error))
		return false;
	if (elf.machine != kernel->arch->elf_machine)
		return lab_fail(
			error,
			"%s is not built for %s; set KCHASE_CHASECTL and KCHASE_BUSYBOX to programs that are",
			owned, kernel->arch->name);
	return initramfs_add_path(image, owned, name, error) &&
	       elf_add_libraries(image, owned, &elf, error);
}

/* Unless the user has built those programs. */
static bool is_foreign(const struct kernel *kernel)
{
	return !arch_is_native(kernel->arch) && !g_getenv("KCHASE_CHASECTL");
}

static char *find_own(const struct kernel *kernel, const char *name,
		      char *(*native)(GError **), GError **error)
{
	return is_foreign(kernel) ? foreign_program(kernel->arch, name, error) :
				    native(error);
}

static char *find_busybox(const struct kernel *kernel, GError **error)
{
	g_autofree char *usr = NULL;

	if (!is_foreign(kernel))
		return busybox_find(error);
	usr = foreign_usr(kernel->arch, error);
	return usr ? g_build_filename(usr, "bin", "busybox", NULL) : NULL;
}

struct initramfs *initramfs_new_guest(const struct kernel *kernel,
				      const char *transport, bool summed,
				      GError **error)
{
	g_autoptr(initramfs_t) image = initramfs_new(error);

	if (!image ||
	    !add_own(image, kernel,
		     find_own(kernel, "chaselab-agent", paths_agent, error),
		     "/init", error) ||
	    !add_own(image, kernel, find_busybox(kernel, error), GUEST_BUSYBOX,
		     error))
		return NULL;
	initramfs_set_arch(image, kernel->arch);
	initramfs_sum_modules(image, summed);
	if (transport &&
	    (!initramfs_add_driver(image, kernel, transport, error) ||
	     !initramfs_add_driver(image, kernel, "virtio_console", error)))
		return NULL;
	return g_steal_pointer(&image);
}

bool initramfs_add_kchase(struct initramfs *image, const struct kernel *kernel,
			  GError **error)
{
	g_autoptr(GBytes) module = kbuild_kchase(kernel, true, error);

	return module &&
	       initramfs_add_data(image, GUEST_MODULE,
				  g_bytes_get_data(module, NULL),
				  g_bytes_get_size(module), 0644, error) &&
	       add_own(image, kernel,
		       find_own(kernel, "chasectl", paths_chasectl, error),
		       GUEST_CHASECTL, error);
}
