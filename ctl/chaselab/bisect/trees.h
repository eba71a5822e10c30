/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Built trees, one for each commit. Each starts as a copy of the last, to build less. */
#ifndef BISECT_TREES_H
#define BISECT_TREES_H

#include <glib.h>
#include <stdbool.h>

#define TREES_DEFAULT_BUILD \
	"if test -e \"$CHASELAB_REPO/.config\"; then cp \"$CHASELAB_REPO/.config\" . && make olddefconfig; fi && make -j\"$(nproc)\""

/* Both directories are absolute. @build is a line for the shell. */
struct trees {
	const char *dir;
	const char *repo;
	const char *build;
};

/* A new string: where the tree of @hash is, once it is built. */
char *trees_path(const struct trees *trees, const char *hash);

/* Builds it, unless it is there. *@broken says that it was the build that failed. */
bool trees_build(const struct trees *trees, const char *hash, bool *broken,
		 GError **error);

#endif /* BISECT_TREES_H */
