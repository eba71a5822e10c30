/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings that are module parameters: PLE, halt_poll_ns and module.M.P. */
#ifndef HOST_PARAMS_H
#define HOST_PARAMS_H

#include "experiment/settings.h"

/* A setting as the kernel knows it. */
struct param {
	char module[64];
	const char *name;
	const char *value;
};

/* False if @setting is not a module parameter. @param borrows from it. */
bool param_resolve(const struct host_setting *setting, struct param *param);

#endif /* HOST_PARAMS_H */
