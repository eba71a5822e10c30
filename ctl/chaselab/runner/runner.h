/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The run loop: it asks a policy for a trial, and hands that to a site. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "policy/policy.h"
#include "site/site.h"

/**
 * struct run_request - what to run
 * @experiment: the experiment
 * @shard: the share that the results directory holds
 * @resume: go on with a directory that has been started
 * @options: for every repeat
 * @policy: chooses the trials
 * @site: runs them; the caller closes it
 */
struct run_request {
	const struct experiment *experiment;
	struct shard shard;
	bool resume;
	struct repeat_options options;
	struct policy *policy;
	struct site *site;
};

/*
 * Checks all that it can before the first boot. A repeat that a guest fails is
 * saved as failed, and is no error.
 */
bool runner_run(const struct run_request *request, GError **error);

#endif /* RUNNER_RUNNER_H */
