/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loading and reloading the host's kernel modules. Lists of parameters are
 * NULL-terminated lists of NAME=VALUE, which g_environ_getenv() can search.
 */
#ifndef HOST_MODULE_H
#define HOST_MODULE_H

#include "run/host/journal.h"

/* A new string: the file of a parameter. */
char *module_param_path(const char *module, const char *param);

/* The readable parameters as they are now; empty if it is not loaded. */
char **module_params(const char *module);

/* kvm_intel or kvm_amd, whichever is loaded, or NULL. */
const char *module_kvm_vendor(void);

/* The loaded module's build id in hex, as a new string; NULL if it has none. */
char *build_id_of(const char *module);

/* The same for the running kernel. With a fixed timestamp, uname cannot tell builds apart. */
char *build_id_of_kernel(void);

/* Fails unless modprobe would load again the very build that is loaded now. */
bool build_id_check(const char *module, GError **error);

/* Whether a reload is possible now; if not, @error names who is in the way. */
bool module_check_reload(const char *module, GError **error);

/**
 * module_reload() - change read-only parameters
 * @journal: gets all of the module's parameters first
 * @module: a loaded module; for kvm, the vendor's module is reloaded too
 * @changes: the new values; the other parameters keep theirs
 * @error: set on failure, or if a new value does not read back
 *
 * Return: true on success.
 */
bool module_reload(struct journal *journal, const char *module, char **changes,
		   GError **error);

bool module_undo_reload(const struct change *change, GError **error);

/* Loads @module with one parameter, unless it is there already. */
bool module_load(struct journal *journal, const char *module, const char *param,
		 GError **error);

bool module_undo_load(const struct change *change, GError **error);

/* For a module that came along with it; one that is in use stays. */
bool module_undo_dependency(const struct change *change, GError **error);

#endif /* HOST_MODULE_H */
