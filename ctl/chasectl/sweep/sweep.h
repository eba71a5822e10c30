/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A run for each value of one knob. */
#ifndef CHASECTL_SWEEP_SWEEP_H
#define CHASECTL_SWEEP_SWEEP_H

#include <kchase/result.h>

#include "chasectl/caches.h"

#define SWEEP_MAX_POINTS 1024

/* Stands in for a job's number where the knob is an option of the run. */
#define SWEEP_RUN_OPTION KCHASE_MAX_JOBS

/* The plan, and the results so far. */
struct sweep {
	u32 job; /* whose knob is swept, or SWEEP_RUN_OPTION */
	const struct kchase_knob *knob; /* that knob */
	u32 nr_values; /* to be tried */
	char *values[SWEEP_MAX_POINTS]; /* each as text */
	u32 nr_results; /* of the first values */
	struct kchase_result *results[SWEEP_MAX_POINTS];
	struct caches caches; /* of the measuring CPU, for sizes only */
};

/* The settings that hold the swept knob. */
#define SWEEP_SETTINGS(sweep, spec)                            \
	((sweep)->job == SWEEP_RUN_OPTION ? &(spec)->options : \
					    &(spec)->jobs[(sweep)->job])

/* plan.c: reads "[WORKLOAD.]KNOB=LIST", which is cut up, for the jobs of @spec. */
int sweep_parse(struct sweep *sweep, char *text, const struct kchase_spec *spec,
		struct kchase_error *error);

/* plan.c: gives the knob in @spec its value number @point. */
int sweep_apply(const struct sweep *sweep, u32 point, struct kchase_spec *spec,
		struct kchase_error *error);

/* print.c: each needs at least one result. */
void sweep_print_text(const struct sweep *sweep);
void sweep_print_csv(const struct sweep *sweep);
void sweep_print_json(const struct sweep *sweep);

#endif /* CHASECTL_SWEEP_SWEEP_H */
