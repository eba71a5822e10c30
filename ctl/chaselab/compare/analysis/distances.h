/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pingpong's matrix, over guests and repeats. */
#ifndef ANALYSIS_DISTANCES_H
#define ANALYSIS_DISTANCES_H

#include "results/stats.h"

/* The pair of threads A and B is at A * @threads + B. */
struct distances {
	unsigned int threads;
	u64 cpus[KCHASE_MAX_PLAYERS]; /* U64_MAX if it is not pinned */
	struct {
		float sum_ns;
		unsigned int count;
	} pairs[];
};

/* Adds the matrix of @job, if it has one. The first makes *@sum, for g_free(). */
void distances_add(struct distances **sum, const struct job_stats *job);

/* NAN for a pair that never met. */
static inline double distances_ns(const struct distances *sum, unsigned int a,
				  unsigned int b)
{
	unsigned int at = a * sum->threads + b;

	return sum->pairs[at].count ?
		       (double)sum->pairs[at].sum_ns / sum->pairs[at].count :
		       NAN;
}

#endif /* ANALYSIS_DISTANCES_H */
