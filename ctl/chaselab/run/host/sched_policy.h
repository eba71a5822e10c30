/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The scheduling policy of a vCPU's thread. It ends with the thread. */
#ifndef HOST_SCHED_POLICY_H
#define HOST_SCHED_POLICY_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Gives @tid a @policy as vcpu_policy has it, and reads that back. */
bool sched_policy_set(pid_t tid, const char *policy, GError **error);

#endif /* HOST_SCHED_POLICY_H */
