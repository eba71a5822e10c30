/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a comparison, each added to a document if it has any content. */
#ifndef OUTPUT_SECTIONS_H
#define OUTPUT_SECTIONS_H

#include "analysis/comparison.h"
#include "output/document.h"

/* What ran, and on what. */
void section_heading(GPtrArray *document, const struct dataset *dataset);

/* The 2012 mail's table, for each headline metric and arm. */
void section_contrasts(GPtrArray *document, const struct dataset *dataset);

/* The 2023 mail's table of samples, and where time was lost. */
void section_causes(GPtrArray *document, const struct dataset *dataset);

/* Symbols, exits and the cross-check, a column an arm. */
void section_profiles(GPtrArray *document, const struct dataset *dataset,
		      unsigned int max_names);

/* Failed repeats, then warnings. */
void section_problems(GPtrArray *document, const struct dataset *dataset);

/* For a title: " [nested, profiled]", or "". A new string. */
char *conditions_label(const struct dataset *dataset);

/* The same for one @repeat of @group. */
char *conditions_of_repeat(const struct group *group,
			   const struct repeat *repeat);

/* For a title: "ops_per_s (loads/s), higher is better". A new string. */
char *metric_label(const struct metric *metric);

/* Adds a cell with the improvement, marked if it is not significant. */
void table_improvement(struct block *table, struct comparison comparison);

#endif /* OUTPUT_SECTIONS_H */
