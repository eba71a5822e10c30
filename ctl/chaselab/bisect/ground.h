/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs are weighed against the ends, so a kernel that is not from the trees must stay. */
#ifndef BISECT_GROUND_H
#define BISECT_GROUND_H

#include "compare/analysis/dataset.h"

/* @marks are facts: those of the builds that have been met, of the kernels that are @fixed. */
struct ground {
	GTree *marks;
	const char *fixed[3];
};

/* Learns from the two @ends which kernels are not from the trees. */
void ground_lay(struct ground *ground, const struct dataset *ends);

/* The name of a mark that has had a second value with @dataset, or NULL. */
const char *ground_moved(struct ground *ground, const struct dataset *dataset);

#endif /* BISECT_GROUND_H */
