/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measures commits: each is an arm of the experiment, in a results directory of its own. */
#ifndef BISECT_BENCH_H
#define BISECT_BENCH_H

#include "compare/analysis/dataset.h"
#include "bisect/bisect.h"
#include "bisect/trees.h"

/* @dir is absolute. @text is the experiment file's. @metrics is one name, or none. */
struct bench {
	const struct bisect_request *request;
	char *dir;
	char *text;
	struct trees trees;
	const char *metrics[2];
	struct judging judging; /* by that, once there is one */
	u64 own_repeats; /* the file's, or 0 */
};

/* Fails if the file has a mistake, or is no experiment to bisect with. */
bool bench_check(struct bench *bench, GError **error);

/**
 * bench_run() - run what a directory lacks, and read it
 * @bench: the bench
 * @name: the directory, within its own
 * @hashes: one commit or two, which are the arms
 * @repeats: that setting; with a least of 0, a fixed number
 * @broken: set if a commit could not be built, or not be run
 * @error: set on failure
 *
 * Return: the results, or NULL.
 */
struct dataset *bench_run(const struct bench *bench, const char *name,
			  const char *const *hashes, struct looks repeats,
			  bool *broken, GError **error);

#endif /* BISECT_BENCH_H */
