/* SPDX-License-Identifier: GPL-2.0-or-later */
/* chaselab bisect: all that it has measured is in its directory, so it can go on. */
#ifndef BISECT_BISECT_H
#define BISECT_BISECT_H

#include "run/fleet/repeat.h"

/**
 * struct bisect_request - what the user asked for
 * @file: the experiment, with no arms and one case
 * @repo: the repository
 * @good: a revision
 * @bad: a later one
 * @build: a line for the shell
 * @setting: gets each tree, or NULL
 * @metric: or NULL for the first main one in which the ends differ
 * @nested: run in the nested host
 * @site: or on this one, as --site names it; or NULL
 * @command: a line that repeats it
 * @options: for every repeat; its dir is the bisection's
 */
struct bisect_request {
	const char *file;
	const char *repo;
	const char *good;
	const char *bad;
	const char *build;
	const char *setting;
	const char *metric;
	bool nested;
	const char *site;
	const char *const *command;
	struct repeat_options options;
};

/* Prints the outcome. Fails unless it names one commit. */
bool bisect_run(const struct bisect_request *request, GError **error);

#endif /* BISECT_BISECT_H */
