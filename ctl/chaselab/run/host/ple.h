/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pause-loop exiting: Intel's PLE, and AMD's pause filter. */
#ifndef HOST_PLE_H
#define HOST_PLE_H

#include <glib.h>
#include <stdbool.h>

/* The module that has the PLE parameter @name, or NULL if it is not one. */
const char *ple_module_of(const char *name);

/* Whether this host has either vendor's; if not, @error says why. */
bool ple_check_hardware(GError **error);

/**
 * ple_check() - whether a PLE parameter would have an effect
 * @name: the parameter
 * @changes: all that its module would be loaded with, as NAME=VALUE
 * @error: says why it would not
 *
 * Reading back does not tell: ple_gap=0 sticks on a CPU without PLE, and so
 * does a window while PLE is switched off.
 *
 * Return: true if it would.
 */
bool ple_check(const char *name, char **changes, GError **error);

#endif /* HOST_PLE_H */
