/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which build of a module is loaded. Its developers load their own by insmod. */
#ifndef HOST_ORIGIN_H
#define HOST_ORIGIN_H

#include <glib.h>
#include <stdbool.h>

/* The loaded module's build id in hex, as a new string; NULL if it has none. */
char *origin_build_id(const char *module);

/* Fails unless modprobe would load again the very build that is loaded now. */
bool origin_check(const char *module, GError **error);

#endif /* HOST_ORIGIN_H */
