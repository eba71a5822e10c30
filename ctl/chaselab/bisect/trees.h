/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Built trees, one for each commit. Each starts as a copy of the last, to build less. */
#ifndef BISECT_TREES_H
#define BISECT_TREES_H

#include <glib.h>
#include <stdbool.h>

/*
 * All trees get the .config that the first was built with. In a copy, objtool is
 * built again for its new path, and every object depends on it. With its old
 * date back, that happens only if one of its sources has changed.
 */
#define TREES_DEFAULT_BUILD                                                            \
	"test -e ../built || cat \"$CHASELAB_REPO/.config\" >../config 2>/dev/null; "  \
	"if test -s ../config; then cp ../config .config && make olddefconfig; fi && " \
	"if touch -r tools/objtool/objtool ../then 2>/dev/null; then touch ../now && " \
	"make -j\"$(nproc)\" tools/objtool && "                                        \
	"find tools/objtool -newer ../now -exec touch -r ../then {} +; fi && "         \
	"make -j\"$(nproc)\""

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
