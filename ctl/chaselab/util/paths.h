/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where chaselab finds its own parts, and where it keeps what it can remake. */
#ifndef UTIL_PATHS_H
#define UTIL_PATHS_H

#include <glib.h>
#include <stdbool.h>

/* @name within $KCHASE_CACHE, or else within $XDG_CACHE_HOME/kchase. */
char *paths_cache(const char *name);

/* This program, as it was named at the first call. */
char *paths_self(void);

/*
 * The directory that holds kmod/ and include/: the source tree that chaselab was
 * built in, which sets *@installed to false, or PREFIX/share/kchase/src.
 */
char *paths_source(bool *installed, GError **error);

/* The chasectl for guests: $KCHASE_CHASECTL, or the one beside us. */
char *paths_chasectl(GError **error);

/* The guests' init, which goes with that chasectl. */
char *paths_agent(GError **error);

/* Takes over the environment @env, and puts our own programs first on its PATH. */
char **paths_tools_first(char **env);

/* Makes @dir and its parents. */
bool paths_make_dir(const char *dir, GError **error);

/* The same in the cache. It fails, with the remedy, unless we can write there. */
bool paths_make_cache(const char *dir, GError **error);

/* Whether @dir, joined with @name, exists. */
bool paths_has(const char *dir, const char *name);

/* A held lock, which g_auto(path_lock) releases; -1 is none. */
typedef int path_lock;

/* Makes @dir, and waits until no other process holds its lock. */
path_lock paths_lock(const char *dir, GError **error);

void paths_unlock(path_lock lock);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(path_lock, paths_unlock, -1)

#endif /* UTIL_PATHS_H */
