/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trace instance and kprobes of our own, which the journal takes away again. */
#ifndef HOST_FTRACE_H
#define HOST_FTRACE_H

#include "run/host/journal.h"

#define TRACEFS_DIR "/sys/kernel/tracing"

/* The group of our kprobes. */
#define PROBE_GROUP "chaselab"

/* Whether this process may trace; if not, @error has the remedy. */
bool ftrace_check(GError **error);

/*
 * Puts the kprobe @name on @function, or on its return if @fetch has $retval. False
 * if the kernel has no kprobes, or no such function.
 */
bool ftrace_add_probe(struct journal *journal, const char *name,
		      const char *function, const char *fetch);

/* Returns its path. Make it after the probes, which cannot be removed while it uses them. */
char *ftrace_add_instance(struct journal *journal, const char *name,
			  GError **error);

extern const struct undo ftrace_undo[];

#endif /* HOST_FTRACE_H */
