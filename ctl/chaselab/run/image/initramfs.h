/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Builds a guest's root file system. It lives in an anonymous file, so that
 * nothing is left behind however chaselab ends. Names in the guest are
 * absolute; parent directories are made as needed, and a name keeps the first file
 * that it was given.
 */
#ifndef IMAGE_INITRAMFS_H
#define IMAGE_INITRAMFS_H

#include "run/image/kernel.h"
#include "util/json.h"

struct initramfs;

struct initramfs *initramfs_new(GError **error);

/* The same files as a tar archive, for a machine that is running already. */
struct initramfs *initramfs_new_tar(GError **error);

/* One that was finished elsewhere. */
struct initramfs *initramfs_open(const char *path, GError **error);

/*
 * What every guest needs: the agent as init, busybox, and the drivers of the
 * port, which is on the bus that @transport drives. NULL is for a plain UART.
 * @summed is as for initramfs_sum_modules().
 */
struct initramfs *initramfs_new_guest(const struct kernel *kernel,
				      const char *transport, bool summed,
				      GError **error);

/* Adds chasectl, and kchase.ko as GUEST_MODULE, not loaded. */
bool initramfs_add_kchase(struct initramfs *image, const struct kernel *kernel,
			  GError **error);

#define GUEST_MODULE  "/kchase.ko"
#define GUEST_BUSYBOX "/bin/busybox"
/* The shell for a user's line. A packed script may bring another /bin/sh. */
#define GUEST_SHELL "/lib/kchase/sh"

/* Where guests have the directory that the user shares. */
#define GUEST_SHARE	"/share"
#define GUEST_SHARE_TAG "share"

/* Commands that get a guest ready, whatever programs are packed. */
#define GUEST_LOAD_MODULE ARGV(GUEST_BUSYBOX, "insmod", GUEST_MODULE)
#define GUEST_MOUNT_SHARE                                               \
	ARGV(GUEST_BUSYBOX, "mount", "-t", "virtiofs", GUEST_SHARE_TAG, \
	     GUEST_SHARE)

bool initramfs_add_data(struct initramfs *image, const char *name,
			const void *data, size_t size, unsigned int mode,
			GError **error);

bool initramfs_add_json(struct initramfs *image, const char *name,
			json_object *value, GError **error);

bool initramfs_add_dir(struct initramfs *image, const char *name,
		       GError **error);

bool initramfs_add_link(struct initramfs *image, const char *name,
			const char *target, GError **error);

/* Copies a file or a whole directory. Only @path itself is followed if a link. */
bool initramfs_add_path(struct initramfs *image, const char *path,
			const char *name, GError **error);

/* The same for "PATH" or "PATH:/NAME". A relative one starts at @dir, if that is set. */
bool initramfs_add_copy(struct initramfs *image, const char *copy,
			const char *dir, GError **error);

/* New strings: what such a @copy is here, and there. */
char *initramfs_copy_path(const char *copy, const char *dir);
char *initramfs_copy_name(const char *copy, const char *dir);

/* Copies the file that @path leads to, and makes it lead there in the guest. */
bool initramfs_add_in_place(struct initramfs *image, const char *path,
			    GError **error);

/* Whether a guest needs @name for itself, or mounts something over it. */
bool initramfs_is_reserved(const char *name);

/*
 * Packs @program, a path or a name on our PATH, with its interpreter and
 * libraries. The guest has it on its PATH, and at the same absolute path.
 */
bool initramfs_add_program(struct initramfs *image, const char *program,
			   GError **error);

/*
 * The same for a word of a command, if it names a program that the host has
 * and the guest lacks. A relative path starts at @dir here, or at the working
 * directory if that is NULL, and at the root there.
 */
bool initramfs_add_command(struct initramfs *image, const char *word,
			   const char *dir, GError **error);

/*
 * Adds GUEST_SHELL, after the user's programs and files. It sees to it that
 * each of @names that is packed means that program, and not an applet.
 */
bool initramfs_add_shell(struct initramfs *image, const char *const *names,
			 GError **error);

/* Whether busybox gives every guest the program @name. */
bool initramfs_is_applet(const char *name);

/* Gets the guest ready for GUEST_MOUNT_SHARE. */
bool initramfs_add_share(struct initramfs *image, const struct kernel *kernel,
			 GError **error);

/*
 * Packs the module @name and those that it needs, unless it is built in. The
 * agent loads them at boot, in the order of the calls.
 */
bool initramfs_add_driver(struct initramfs *image, const struct kernel *kernel,
			  const char *name, GError **error);

/*
 * The same, less their signatures, BTF and ftrace's call sites. Checking those
 * is over nine tenths of the work of loading KVM.
 */
bool initramfs_add_bare_driver(struct initramfs *image,
			       const struct kernel *kernel, const char *name,
			       GError **error);

/*
 * The host's files that are copied from now on go into @sum too, once each,
 * unless it is NULL.
 */
void initramfs_sum_into(struct initramfs *image, GChecksum *sum);

/* Whether the modules that are added from now on, but kchase.ko, are summed. */
void initramfs_sum_modules(struct initramfs *image, bool on);

/* A new string: their MD5 sum, or NULL if there were none. Add none afterwards. */
char *initramfs_modules_digest(const struct initramfs *image);

/* Has the agent load the packed file @name at boot. */
void initramfs_load_at_boot(struct initramfs *image, const char *name);

bool initramfs_has(const struct initramfs *image, const char *name);

/* Ends the archive. Nothing can be added afterwards. */
bool initramfs_finish(struct initramfs *image, GError **error);

int initramfs_fd(const struct initramfs *image);
size_t initramfs_bytes(const struct initramfs *image);

void initramfs_free(struct initramfs *image);

typedef struct initramfs initramfs_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(initramfs_t, initramfs_free)

#endif /* IMAGE_INITRAMFS_H */
