/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which build of a module is loaded. Its developers load their own by insmod. */
#ifndef HOST_BUILD_ID_H
#define HOST_BUILD_ID_H

#include <glib.h>
#include <stdbool.h>

/* The loaded module's build id in hex, as a new string; NULL if it has none. */
char *build_id_of(const char *module);

/* Fails unless modprobe would load again the very build that is loaded now. */
bool build_id_check(const char *module, GError **error);

#endif /* HOST_BUILD_ID_H */
