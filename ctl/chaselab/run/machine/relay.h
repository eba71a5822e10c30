/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program in a guest, as if it ran here. */
#ifndef MACHINE_RELAY_H
#define MACHINE_RELAY_H

#include "run/machine/machine.h"

/**
 * relay_run() - run a program with our stdin, stdout and stderr
 * @machine: a booted machine, which is killed on failure
 * @argv: the program and its arguments
 * @deadline_ns: when to give up, even if our own output is blocked
 * @error: set on failure
 *
 * Return: its exit status, or -1.
 */
int relay_run(struct machine *machine, const char *const *argv, u64 deadline_ns,
	      GError **error);

#endif /* MACHINE_RELAY_H */
