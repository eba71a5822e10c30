/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --fail-on-regression. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "analysis/dataset.h"

#define GATE_HELP "Exit with 3 if an arm is surely more than this much worse"

/* A mistake is a usage error. */
bool gate_parse(const char *text, double *pct, GError **error);

/*
 * Fails with LAB_ERROR_REGRESSED if a headline is surely more than @pct worse than
 * the baseline's, and as usual if one has too few repeats to tell.
 */
bool gate_check(const struct dataset *dataset, double pct, GError **error);

#endif /* ANALYSIS_GATE_H */
