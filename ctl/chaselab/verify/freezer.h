/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a guest off the host's CPUs for a second, while its clock runs on. */
#ifndef VERIFY_FREEZER_H
#define VERIFY_FREEZER_H

#include "run/observe/observer.h"

struct freezer {
	struct observer observer; /* first, so that the hooks find the rest */
	pid_t pid;
	guint timer;
	u64 since_ns; /* 0 unless it is frozen */
	u64 frozen_ns; /* how long it was */
};

void freezer_init(struct freezer *freezer);

#endif /* VERIFY_FREEZER_H */
