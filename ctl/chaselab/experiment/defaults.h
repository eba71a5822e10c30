/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sizes and thresholds that a case's jobs leave to the module. Each guest would
 * choose its own, and a slow arm would get easier ones, so they are settled once.
 *
 * A case's defaults are a JSON object. For each job it has an object of knobs.
 */
#ifndef EXPERIMENT_DEFAULTS_H
#define EXPERIMENT_DEFAULTS_H

#include "experiment/settings.h"

/* The key of a job there, such as "victim/0/chase". @group may be NULL. */
const char *defaults_key(const char *group, unsigned int job,
			 const char *workload);

/*
 * Appends the words of a @group's job, with the @defaults, which may be NULL.
 * With a @pool, jobs that name no CPUs get some of those.
 */
void defaults_add_job(GPtrArray *argv, const struct settings *group,
		      json_object *defaults, const cpu_set_t *pool);

/* The CPU of @pool whose @turn it is. */
int defaults_dealt_cpu(const cpu_set_t *pool, u64 turn);

#endif /* EXPERIMENT_DEFAULTS_H */
