/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One repeat's recording, from perf's start to its profile.json. */
#ifndef OBSERVE_RECORDER_H
#define OBSERVE_RECORDER_H

#include "observe/kallsyms.h"
#include "observe/perf.h"

struct recorder;

/*
 * Starts perf. It records from now on, because a busy host can take a second to
 * let it act; all but each guest's own window is dropped afterwards. @events is
 * from perf_probe().
 */
struct recorder *recorder_new(const struct perf_plan *events,
			      const struct observed *guests, GError **error);

/* The edges of the host's window. */
void recorder_open(struct recorder *recorder);
void recorder_close(struct recorder *recorder);

/* A new object, or NULL. The guests may have ended. */
json_object *recorder_finish(struct recorder *recorder,
			     const struct kallsyms *symbols,
			     json_object *counters, GError **error);

void recorder_free(struct recorder *recorder);

#endif /* OBSERVE_RECORDER_H */
