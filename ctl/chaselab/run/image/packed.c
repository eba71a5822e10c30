// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "run/image/bzimage.h"
#include "run/image/packed.h"
#include "util/error.h"
#include "util/file.h"

/* The directory of a host's one image, and the names within such a directory. */
#define PACKED_GUEST  "/guest"
#define PACKED_KERNEL "kernel"
#define PACKED_FILES  "initramfs"
#define PACKED_FACTS  "facts.json"

/* The end of the header of the ELF note XEN_ELFNOTE_PHYS32_ENTRY. */
#define PVH_NOTE "\x12\0\0\0Xen"

/* @plain is its kernel unpacked, or NULL. */
static bool add(struct initramfs *host, const struct guest_image *guest,
		const char *dir, const GByteArray *plain, GError **error)
{
	g_autofree char *kernel_name =
		g_build_filename(dir, PACKED_KERNEL, NULL);
	g_autofree char *files_name = g_build_filename(dir, PACKED_FILES, NULL);
	g_autofree char *facts_name = g_build_filename(dir, PACKED_FACTS, NULL);
	g_autofree char *files = g_strdup_printf(
		"/proc/self/fd/%d", initramfs_fd(guest->initramfs));
	g_autoptr(json_object) facts = json_object_new_object();

	json_set_text(facts, "key", guest->key);
	json_set_text(facts, "release", guest->kernel->release);
	json_set_bool(facts, "pci", guest->kernel->pci);
	json_set_text(facts, "kernel_digest", guest->kernel_digest);
	json_set_text(facts, "modules_digest", guest->modules_digest);
	json_set_text(facts, "command_digest", guest->command_digest);
	if (plain ? !initramfs_add_data(host, kernel_name, plain->data,
					plain->len, 0644, error) :
		    !initramfs_add_path(host, guest->kernel->image, kernel_name,
					error))
		return false;
	return initramfs_add_path(host, files, files_name, error) &&
	       initramfs_add_json(host, facts_name, facts, error);
}

bool packed_guest_add(struct initramfs *host, const struct guest_image *guest,
		      GError **error)
{
	g_autoptr(GByteArray) plain =
		bzimage_unpack(guest->kernel->image, NULL, NULL);
	/* QEMU boots a vmlinux that has CONFIG_PVH, in a third of the time. */
	bool direct = plain && memmem(plain->data, plain->len, PVH_NOTE,
				      sizeof(PVH_NOTE));

	return add(host, guest, PACKED_GUEST, direct ? plain : NULL, error);
}

bool packed_store_add(struct initramfs *host, GHashTable *store,
		      const char *dir, GError **error)
{
	GHashTableIter each;
	void *value;

	g_hash_table_iter_init(&each, store);
	while (g_hash_table_iter_next(&each, NULL, &value)) {
		const struct guest_image *guest = value;
		g_autofree char *own =
			g_build_filename("/", dir, guest->key, NULL);

		if (!add(host, guest, own, NULL, error) ||
		    !kernel_check_unchanged(guest->kernel, error))
			return false;
	}
	return true;
}

static bool load(struct guest_image *image, const char *dir, GError **error)
{
	g_autofree char *kernel_name =
		g_build_filename(dir, PACKED_KERNEL, NULL);
	g_autofree char *files_name = g_build_filename(dir, PACKED_FILES, NULL);
	g_autofree char *facts_name = g_build_filename(dir, PACKED_FACTS, NULL);
	g_autoptr(json_object) facts = json_load(facts_name, error);
	struct kernel *kernel = g_new0(struct kernel, 1);

	kernel->release = g_strdup(json_get_text(facts, "release", NULL));
	kernel->arch = arch_native();
	kernel->pci = json_get_bool(facts, "pci");
	kernel->image = g_canonicalize_filename(kernel_name, NULL);
	image->kernel = kernel;
	image->key = g_strdup(json_get_text(facts, "key", ""));
	image->kernel_digest =
		g_strdup(json_get_text(facts, "kernel_digest", NULL));
	image->modules_digest =
		g_strdup(json_get_text(facts, "modules_digest", NULL));
	image->command_digest =
		g_strdup(json_get_text(facts, "command_digest", NULL));
	if (facts && kernel_note_image(kernel, error))
		image->initramfs = initramfs_open(files_name, error);
	return image->initramfs;
}

const struct guest_image *packed_guest_get(const struct settings *settings,
					   GError **error)
{
	g_autofree char *key = guest_image_key(settings);
	static struct guest_image image;

	if (!image.initramfs && !load(&image, PACKED_GUEST, error))
		return NULL;
	if (!strcmp(key, image.key))
		return &image;
	lab_fail(
		error,
		"this host came with its guests' image, and cannot have another kernel, command or share");
	return NULL;
}

bool packed_store_load(GHashTable *store, const char *dir, GError **error)
{
	g_auto(GStrv) keys = file_list(dir);
	char **key;

	for (key = keys; *key; key++) {
		g_autofree char *own = g_build_filename(dir, *key, NULL);
		struct guest_image *image = g_new0(struct guest_image, 1);
		bool ok = load(image, own, error);

		g_hash_table_insert(store, image->key, image);
		if (!ok)
			return false;
	}
	return true;
}
