// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "image/bzimage.h"
#include "image/packed.h"
#include "util/error.h"

#define PACKED_KERNEL "/guest/kernel"
#define PACKED_FILES  "/guest/initramfs"
#define PACKED_FACTS  "/guest/facts.json"

/* The end of the header of the ELF note XEN_ELFNOTE_PHYS32_ENTRY. */
#define PVH_NOTE "\x12\0\0\0Xen"

bool packed_guest_add(struct initramfs *host, const struct guest_image *guest,
		      GError **error)
{
	g_autoptr(GByteArray) plain =
		bzimage_unpack(guest->kernel->image, NULL, NULL);
	g_autofree char *files = g_strdup_printf(
		"/proc/self/fd/%d", initramfs_fd(guest->initramfs));
	g_autoptr(json_object) facts = json_object_new_object();

	json_set_text(facts, "key", guest->key);
	json_set_text(facts, "release", guest->kernel->release);
	json_set_bool(facts, "pci", guest->kernel->pci);
	json_set_text(facts, "kernel_digest", guest->kernel_digest);
	json_set_text(facts, "command_digest", guest->command_digest);
	/* QEMU boots a vmlinux that has CONFIG_PVH, in a third of the time. */
	if (plain && memmem(plain->data, plain->len, PVH_NOTE,
			    sizeof(PVH_NOTE)) ?
		    !initramfs_add_data(host, PACKED_KERNEL, plain->data,
					plain->len, 0644, error) :
		    !initramfs_add_path(host, guest->kernel->image,
					PACKED_KERNEL, error))
		return false;
	return initramfs_add_path(host, files, PACKED_FILES, error) &&
	       initramfs_add_json(host, PACKED_FACTS, facts, error);
}

static bool load(struct guest_image *image, GError **error)
{
	g_autoptr(json_object) facts = json_load(PACKED_FACTS, error);
	struct kernel *kernel = g_new0(struct kernel, 1);

	kernel->release = g_strdup(json_get_text(facts, "release", NULL));
	kernel->arch = arch_native();
	kernel->pci = json_get_bool(facts, "pci");
	kernel->image = g_strdup(PACKED_KERNEL);
	image->kernel = kernel;
	image->key = g_strdup(json_get_text(facts, "key", ""));
	image->kernel_digest =
		g_strdup(json_get_text(facts, "kernel_digest", NULL));
	image->command_digest =
		g_strdup(json_get_text(facts, "command_digest", NULL));
	if (facts && kernel_note_image(kernel, error))
		image->initramfs = initramfs_open(PACKED_FILES, error);
	return image->initramfs;
}

const struct guest_image *packed_guest_get(const struct settings *settings,
					   GError **error)
{
	g_autofree char *key = guest_image_key(settings);
	static struct guest_image image;

	if (!image.initramfs && !load(&image, error))
		return NULL;
	if (!strcmp(key, image.key))
		return &image;
	lab_fail(
		error,
		"this host came with its guests' image, and cannot have another kernel, command or share");
	return NULL;
}
