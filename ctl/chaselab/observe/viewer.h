/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "chaselab top": perf kvm top on a run's guests, one repeat after another. */
#ifndef OBSERVE_VIEWER_H
#define OBSERVE_VIEWER_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Follows the run @pid until it ends, or the user leaves perf. */
bool viewer_follow(pid_t pid, const char *const *perf_args, GError **error);

#endif /* OBSERVE_VIEWER_H */
