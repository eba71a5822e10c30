/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The setting "main", before there are results to find its metrics in. */
#ifndef ANALYSIS_MAINS_H
#define ANALYSIS_MAINS_H

#include "experiment/experiment.h"

/* Fails if it names a metric that a cell of @experiment cannot have. */
bool mains_check(const struct experiment *experiment, GError **error);

#endif /* ANALYSIS_MAINS_H */
