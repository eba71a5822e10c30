/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The observer that records a run with perf, and serves "chaselab top". */
#ifndef PROFILE_PROFILER_H
#define PROFILE_PROFILER_H

#include "runner/observer.h"

/*
 * Without @record it does nothing until a viewer turns up. With it, it tries
 * perf now, and returns NULL with the remedy in @error if that fails.
 */
struct observer *profiler_new(bool record, GError **error);

void profiler_free(struct observer *observer);

#endif /* PROFILE_PROFILER_H */
