/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The observer that records a run with perf, and serves "chaselab top". */
#ifndef OBSERVE_PROFILER_H
#define OBSERVE_PROFILER_H

#include "observe/observer.h"

/*
 * Without @record it does nothing until a viewer turns up. With it, it tries
 * perf now, and returns NULL with the remedy in @error if that fails.
 */
struct observer *profiler_new(bool record, GError **error);

void profiler_free(struct observer *observer);

#endif /* OBSERVE_PROFILER_H */
