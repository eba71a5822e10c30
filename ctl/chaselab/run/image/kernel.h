/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernels that guests boot, and kchase.ko for each. */
#ifndef IMAGE_KERNEL_H
#define IMAGE_KERNEL_H

#include <glib.h>
#include <sys/stat.h>

#include "run/image/arch.h"

/* A bootable kernel. */
struct kernel {
	char *release; /* its uname -r */
	const struct arch *arch;
	bool pci; /* see image/board.h */
	unsigned int hz; /* its ticks in a second, or 0 */
	char *image; /* the file that QEMU boots */
	off_t image_bytes; /* its size when it was found */
	struct timespec image_time; /* its mtime then */
	char *build_dir; /* the tree that modules are built against */
	char *modules_dir; /* holds modules.order, and the files it lists */
};

/**
 * kernel_find() - find a kernel, and fetch it if need be
 * @name: a build tree; a release, installed or Debian's; a series such as
 *        "6.12", in the cache, else installed, else Debian's; or NULL for
 *        $KCHASE_KERNEL, else an installed kernel, else Debian's
 * @error: set on failure
 *
 * Return: the kernel, or NULL.
 */
struct kernel *kernel_find(const char *name, GError **error);

/* The same without a download: NULL if the kernel is not here yet. */
struct kernel *kernel_find_local(const char *name, GError **error);

/*
 * What NULL means without $KCHASE_KERNEL, or NULL if none is here yet. It stays,
 * even if that kernel becomes unfit.
 */
const char *kernel_default_release(void);

/* Fills in @image_bytes and @image_time. */
bool kernel_note_image(struct kernel *kernel, GError **error);

/*
 * Fails if the image is not the one that was found. QEMU reads it anew for each
 * boot, so ask once QEMU has done that.
 */
bool kernel_check_unchanged(const struct kernel *kernel, GError **error);

/*
 * The image's MD5 sum, as a new string. It tells apart builds that
 * have the same release.
 */
char *kernel_digest(const struct kernel *kernel, GError **error);

/* The contents of kchase.ko for @kernel, built first if it is out of date. */
GBytes *kbuild_kchase(const struct kernel *kernel, bool stripped,
		      GError **error);

/* As strcmp(). The newer is the greater, but a debug flavour is less than any plain one. */
int kernel_compare_releases(const char *a, const char *b);

/* A new vector: ours, less all that make would take for a setting. */
GPtrArray *kbuild_environment(void);

void kernel_free(struct kernel *kernel);

typedef struct kernel kernel_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_t, kernel_free)

/*
 * Debian's kernels, unpacked in the cache and never installed. A name is an
 * exact release; a series such as "6.12", for its cloud kernel, or "6.12-rt";
 * or DEBIAN_ANY.
 */
#define DEBIAN_ANY "default"

/* Whether there is anything to download with. */
bool debian_has_apt(void);

/* Whether @name is a series. */
bool debian_is_series(const char *name);

/* The newest release in the cache that @name fits, or NULL. */
char *debian_cached(const char *name);

/* The same, with a download if the cache has none. */
char *debian_fetch(const char *name, GError **error);

/* The directory that the packages of @release are unpacked in. */
char *debian_root(const char *release);

/* If @path is in the cache's copy of @release, says how to get a new copy. */
void debian_add_remedy(const char *path, const char *release, GError **error);

#endif /* IMAGE_KERNEL_H */
