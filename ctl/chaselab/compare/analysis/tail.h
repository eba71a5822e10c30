/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The histograms of a job, added up over guests and repeats. */
#ifndef ANALYSIS_TAIL_H
#define ANALYSIS_TAIL_H

#include "results/stats.h"

/* @subject says what was timed; NULL for batches. Its struct bucket ascend. */
struct tail {
	const char *subject;
	double ops;
	double batches;
	GArray *buckets;
};

/* Adds the histogram of one guest's @job. A @tail starts as zero. */
void tail_add(struct tail *tail, const struct job_stats *job);

#endif /* ANALYSIS_TAIL_H */
