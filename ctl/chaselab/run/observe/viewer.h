/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows perf kvm top on the guests of another chaselab; see observe/live.h. */
#ifndef OBSERVE_VIEWER_H
#define OBSERVE_VIEWER_H

#include <stdbool.h>
#include <sys/types.h>

#include <glib.h>

/* Follows the run @pid until it ends, or the user leaves perf. */
bool viewer_follow(pid_t pid, const char *const *perf_args, GError **error);

#endif /* OBSERVE_VIEWER_H */
