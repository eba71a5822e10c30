/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "chasectl sweep --json" prints, as it is read. */
#ifndef IMPORT_SWEEP_H
#define IMPORT_SWEEP_H

#include "results/stats.h"

/* @given is a number, or a name such as "auto". */
struct sweep_point {
	json_object *given;
	double value;
	json_object *json;
	struct run_stats stats;
};

struct sweep_cache {
	double level;
	double size_bytes;
};

/* It has points, and the first has jobs. @job is the one whose @knob was swept. */
struct sweep {
	const char *knob;
	const char *unit;
	u64 job;
	GArray *points;
	GArray *caches;
};

/* Call sweep_clear() whatever the outcome. */
bool sweep_load(struct sweep *sweep, json_object *json, GError **error);
void sweep_clear(struct sweep *sweep);

typedef struct sweep sweep_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_t, sweep_clear)

#endif /* IMPORT_SWEEP_H */
