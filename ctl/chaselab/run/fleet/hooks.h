/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's lines that the host runs: before, after, and the event run. */
#ifndef FLEET_HOOKS_H
#define FLEET_HOOKS_H

#include "run/fleet/fleet.h"

/* Starts @line, which is told of the QEMUs of the @groups. 0 on failure. */
GPid hook_start(struct fleet *fleet, const char *line, unsigned int groups,
		GError **error);

/* A new string for a hook that has ended with a bad @status, and its last words. */
char *hook_failure(const struct fleet *fleet, int status);

/*
 * Runs the hook @name, if it is set. What it leaves running is in the group
 * *@pid, for process_kill(). With @fully, no signal cuts it short.
 */
bool hook_run(struct fleet *fleet, const char *name, bool fully, GPid *pid,
	      GError **error);

#endif /* FLEET_HOOKS_H */
