/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program in a guest, as if it ran here. */
#ifndef GUEST_RELAY_H
#define GUEST_RELAY_H

#include "guest/vm.h"

/**
 * relay_run() - run a program with our stdin, stdout and stderr
 * @vm: a booted machine, which is killed on failure
 * @argv: the program and its arguments
 * @deadline_ns: when to give up, even if our own output is blocked
 * @error: set on failure
 *
 * Return: its exit status, or -1.
 */
int relay_run(struct vm *vm, const char *const *argv, u64 deadline_ns,
	      GError **error);

#endif /* GUEST_RELAY_H */
