/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What running an experiment would take, told without running it. */
#ifndef RUNNER_PLAN_H
#define RUNNER_PLAN_H

#include "experiment/schedule.h"

/*
 * Prints the boots, commands, host changes, time and memory of @shard, and
 * what this host lacks. A lack is no error: the plan may be for another host.
 * With @nested it is the plan of run --nested.
 */
bool plan_print(const struct experiment *experiment, struct shard shard,
		bool nested, GError **error);

#endif /* RUNNER_PLAN_H */
