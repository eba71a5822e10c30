/* SPDX-License-Identifier: GPL-2.0-or-later */
/* virtiofsd, which serves a host directory to one guest. */
#ifndef MACHINE_SHARE_H
#define MACHINE_SHARE_H

#include "run/machine/machine.h"

/* Fails unless a daemon starts and answers for @share, or has for its like. */
bool share_try(const struct machine_share *share, GError **error);

/* The same for an ordinary directory. */
bool share_check(GError **error);

/**
 * share_start() - start a daemon, which ends when its one client leaves
 * @config: the machine, whose CPUs and cgroup it gets
 * @share: the directory
 * @log_fd: for its messages
 * @pid: gets its id
 * @error: set on failure
 *
 * Return: a connected socket for QEMU, or -1.
 */
int share_start(const struct machine_config *config,
		const struct machine_share *share, int log_fd, GPid *pid,
		GError **error);

#endif /* MACHINE_SHARE_H */
