/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs an experiment's repeats, one after another, on this host. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "experiment/schedule.h"
#include "observe/observer.h"

/**
 * struct run_request - what to run
 * @experiment: the experiment
 * @dir: the results folder
 * @shard: this host's share
 * @resume: go on with a folder that has been started
 * @first_step: the first index into the shard's schedule
 * @end_step: the index to stop before; it may lie past the end
 * @grace_ns: how late a guest may be before it counts as hung
 * @no_cgroups: leave the guests in our own cgroup
 * @nested: this is the nested host
 * @driven: a chaselab outside it asks for these steps, and has checked the whole
 * @observer: watches each repeat, or NULL
 */
struct run_request {
	const struct experiment *experiment;
	const char *dir;
	struct shard shard;
	bool resume;
	unsigned int first_step;
	unsigned int end_step;
	u64 grace_ns;
	bool no_cgroups;
	bool nested;
	bool driven;
	struct observer *observer;
};

/*
 * Checks all that it can before the first boot, and leaves the host as it
 * found it. A repeat that a guest fails is saved as failed, and is no error.
 */
bool runner_run(const struct run_request *request, GError **error);

#endif /* RUNNER_RUNNER_H */
