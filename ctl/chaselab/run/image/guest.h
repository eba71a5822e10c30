/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the guests of a group boot from. Groups that can share one do. */
#ifndef IMAGE_GUEST_H
#define IMAGE_GUEST_H

#include "experiment/settings.h"
#include "run/image/initramfs.h"

struct guest_image {
	char *key; /* tells apart the settings that need different images */
	struct kernel *kernel;
	char *kernel_digest;
	char *modules_digest; /* NULL if it needs none */
	char *command_digest; /* of its programs and libraries; NULL for a job */
	struct initramfs *initramfs;
	GPtrArray *root_command; /* mounts its root, or NULL */
};

/* A new string: that @key. */
char *guest_image_key(const struct settings *settings);

/* An empty store for guest_image_get(). */
GHashTable *guest_image_store_new(void);

/*
 * Finds the kernel, builds the module and packs the programs, once for each
 * @store, so that editing them during a run changes no repeat. Relative paths
 * in a command start in the settings' directory.
 */
const struct guest_image *guest_image_get(GHashTable *store,
					  const struct settings *settings,
					  GError **error);

/*
 * One for a single guest, with no digests. It has the program of @argv too. With neither
 * that nor an experiment's @settings, it is for a plain shell.
 */
struct guest_image *guest_image_for(const struct settings *settings,
				    const char *const *argv, GError **error);

void guest_image_free(void *data);

typedef struct guest_image guest_image_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(guest_image_t, guest_image_free)

/* Gives @kernel the machine type that @settings ask for, if it can have that. */
bool guest_image_choose_board(struct kernel *kernel,
			      const struct settings *settings, GError **error);

/* Fails if the program that the command starts with is nowhere to be had. */
bool guest_image_check_command(const struct settings *settings, GError **error);

#endif /* IMAGE_GUEST_H */
