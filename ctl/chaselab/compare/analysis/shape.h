/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds what a t-test cannot bear in a few repeats: outliers, or two groups. */
#ifndef ANALYSIS_SHAPE_H
#define ANALYSIS_SHAPE_H

#include <stddef.h>

/* Indexes into the sorted values. */
struct shape {
	size_t split; /* where the upper of two groups starts, or 0 */
	size_t first; /* the values before this one are outliers */
	size_t end; /* and so are those from this one on */
};

struct shape shape_of(const double *sorted, size_t n);

#endif /* ANALYSIS_SHAPE_H */
