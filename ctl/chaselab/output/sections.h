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

/* The same in one table: a row for each case, and a column for each arm. */
void section_matrix(GPtrArray *document, const struct dataset *dataset);

/* Those of the arms that repeat until decided. */
void section_verdicts(GPtrArray *document, const struct dataset *dataset);

/* The upshot of those, in a sentence. */
void section_outcome(GPtrArray *document, const struct dataset *dataset);

/* The 2023 mail's table of samples, and where time was lost. */
void section_digests(GPtrArray *document, const struct dataset *dataset);

/* Where the time of traced repeats went, and their directed yields. */
void section_losses(GPtrArray *document, const struct dataset *dataset);

/* What each event did. */
void section_events(GPtrArray *document, const struct dataset *dataset);

/* What each group cost the host, and how evenly its guests fared. */
void section_costs(GPtrArray *document, const struct dataset *dataset);

/* The counters that differ between the arms. */
void section_leads(GPtrArray *document, const struct dataset *dataset);

/* The contrasts, verdicts, digests, losses, events, costs and leads, in that order. */
void section_comparison(GPtrArray *document, const struct dataset *dataset);

/* Symbols, exits and the cross-check, a column an arm. */
void section_profiles(GPtrArray *document, const struct dataset *dataset,
		      unsigned int max_names);

/* What someone needs to know to repeat it. */
void section_setup(GPtrArray *document, const struct dataset *dataset);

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

/* Words for each group, or NULL. A new string. */
typedef char *group_words(const struct group *group, const char *argument);

/* A new string: "pv (a), native (b)", or just "pv" if all are alike; or NULL. */
char *dataset_words(const struct dataset *dataset, group_words *words,
		    const char *argument);

/* Adds "LABEL of GROUP: words" for each [group]; "" is none. With @merge, one line if all are alike. */
void document_tell_each(GPtrArray *document, const struct dataset *dataset,
			const char *label, const GPtrArray *words, bool merge);

/* The same for a fact, by its name. */
char *dataset_fact(const struct dataset *dataset, const char *name);

#endif /* OUTPUT_SECTIONS_H */
