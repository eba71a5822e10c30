/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tables and reports get sent to lists. They show the facts that are listed here,
 * and hosts by an alias. The rest stays in the results directory.
 */
#ifndef ANALYSIS_PRIVACY_H
#define ANALYSIS_PRIVACY_H

#include "compare/analysis/dataset.h"

/* Whether the value of @fact may be shown. */
bool privacy_lists(const char *fact);

/* Gives each destination of @cell an alias. */
void privacy_learn(struct dataset *dataset, const struct saved_cell *cell);

/* A copy of @text, with those aliases. */
char *privacy_scrub(const struct dataset *dataset, const char *text);

/* The same for why a repeat of @cell failed, which may quote a line that it ran. */
char *privacy_failure(const struct cell_data *cell, const char *cause);

#endif /* ANALYSIS_PRIVACY_H */
