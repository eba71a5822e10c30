/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters that differ between an arm and the baseline. */
#ifndef ANALYSIS_LEADS_H
#define ANALYSIS_LEADS_H

#include "compare/analysis/dataset.h"

/* @q is Benjamini and Hochberg's, over all counters of that case and arm. */
struct lead {
	const struct measure *counter;
	double base_mean;
	double mean;
	double p;
	double q;
};

/* A new array of them, the largest ratio first. */
GArray *leads_find(const struct cell_data *cell);

#endif /* ANALYSIS_LEADS_H */
