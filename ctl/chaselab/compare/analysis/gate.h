/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --fail-on-regression. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "compare/analysis/dataset.h"

/* Fails, with the exit status as the error's code, unless every main row passed. */
bool gate_check(const struct dataset *dataset, GError **error);

#endif /* ANALYSIS_GATE_H */
