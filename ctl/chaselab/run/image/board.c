// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "run/image/board.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static bool has_option(const char *config, const char *option)
{
	g_autofree char *line = g_strdup_printf("\nCONFIG_%s=", option);

	return strstr(config, line);
}

bool board_wants_pci(const struct arch *arch, const char *config)
{
	return !arch->machine || !has_option(config, "VIRTIO_MMIO");
}

/* An option that the kernel cannot do without, and why; or NULL. */
static const char *find_missing(const struct kernel *kernel, const char *config)
{
	const struct arch_need *need;

	for (need = kernel->arch->needs; need->option; need++)
		if (!has_option(config, need->option))
			return text_intern("CONFIG_%s, %s", need->option,
					   need->why);
	if (!kernel->pci || has_option(config, "VIRTIO_PCI"))
		return NULL;
	return kernel->arch->machine ?
		       "CONFIG_VIRTIO_MMIO or CONFIG_VIRTIO_PCI" :
		       "CONFIG_VIRTIO_PCI, which this QEMU needs";
}

struct initramfs *board_new_guest(const struct kernel *kernel, bool summed,
				  GError **error)
{
	g_autofree char *config = file_text(kernel->build_dir, ".config") ?:
					  g_strdup("");
	const char *missing = find_missing(kernel, config);

	if (missing)
		return lab_null(
			error,
			"the kernel of %s cannot be a guest: build it with %s",
			kernel->build_dir, missing);
	/* Guests of another kernel in the same run may be microVMs. */
	if (kernel->arch->machine && board_wants_pci(kernel->arch, config))
		note("%s has no CONFIG_VIRTIO_MMIO, so its guests use PCI, on the machine %s",
		     kernel->release, kernel->arch->pci_machine);
	return initramfs_new_guest(kernel,
				   kernel->pci ? "virtio_pci" : "virtio_mmio",
				   summed, error);
}
