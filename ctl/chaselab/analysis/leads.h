/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters that differ between an arm and the baseline. */
#ifndef ANALYSIS_LEADS_H
#define ANALYSIS_LEADS_H

#include "analysis/dataset.h"

/* @q is Benjamini and Hochberg's, over all counters of that case and arm. */
struct lead {
	const char *name;
	double base_mean;
	double mean;
	double p;
	double q;
};

/* A new array of them, the largest ratio first. */
GArray *leads_find(const struct row *row, unsigned int arm);

#endif /* ANALYSIS_LEADS_H */
