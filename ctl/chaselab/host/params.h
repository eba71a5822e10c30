/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings that are module parameters: PLE, halt_poll_ns and module.M.P. */
#ifndef HOST_PARAMS_H
#define HOST_PARAMS_H

#include "experiment/settings.h"
#include "host/journal.h"

/* A setting as the kernel knows it. */
struct param {
	char module[64];
	const char *name;
	const char *value;
};

/* False if @setting is not a module parameter. @param borrows from it. */
bool param_resolve(const struct host_setting *setting, struct param *param);

/* Whether only a reload can change it; known even where it is not loaded. */
bool param_needs_reload(const struct param *param);

/* Whether @param, as one of @settings, could take effect on this host. */
bool param_check(const struct param *param, const struct settings *settings,
		 GError **error);

/* Sets all that @settings has, reloading each module at most once for them. */
bool params_set(struct journal *journal, const struct settings *settings,
		GError **error);

#endif /* HOST_PARAMS_H */
