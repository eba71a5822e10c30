/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The histograms of a job, added up over guests and repeats. */
#ifndef ANALYSIS_TAIL_H
#define ANALYSIS_TAIL_H

#include "util/json.h"

struct tail_bucket {
	double low_ns;
	double high_ns;
	double count;
};

/* @subject says what was timed; NULL for batches. @buckets ascend. */
struct tail {
	const char *subject;
	double ops;
	double batches;
	GArray *buckets;
};

/* An empty list of struct tail; its index is the job's. */
GPtrArray *tails_new(void);

/* Adds the histogram of each job in a guest's @stats. */
void tails_add(GPtrArray *tails, json_object *stats);

#endif /* ANALYSIS_TAIL_H */
