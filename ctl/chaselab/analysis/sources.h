/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What dataset_load() fills and checks a dataset with. */
#ifndef ANALYSIS_SOURCES_H
#define ANALYSIS_SOURCES_H

#include "analysis/dataset.h"

/* Several become arms, named after them. */
struct dataset *dataset_from_directories(const char *const *dirs, size_t count,
					 GError **error);

/* Takes the jobs and the facts of a @guest of a good repeat. */
void group_note_guest(struct dataset *dataset, struct group *group,
		      json_object *guest);

/* Goes by where the repeats ran, and never by what they measured. */
void row_choose_pairing(const struct row *row);

/* The warnings that were saved with the repeats: each once, and who had it. */
GPtrArray *saved_warnings_new(void);

/* Takes the "warnings" of @source, which is part of a good @repeat of @group. */
void saved_warnings_add(GPtrArray *all, const struct group *group,
			const struct repeat *repeat, json_object *source);

/* Makes them warnings of the filled @dataset. */
void saved_warnings_tell(const GPtrArray *all, struct dataset *dataset);

/* Warns of outliers, two groups and rounds with no partner in a headline @metric. */
void outliers_check(struct dataset *dataset, const struct row *row,
		    const char *metric);

/* Warns of a knob that the arms differ in, and that had nothing to act on. */
void idle_knobs_check(struct dataset *dataset, const struct row *row);

/* Warns of facts that differ within @arm, or between it and the baseline. */
void circumstances_check(struct dataset *dataset, const struct row *row,
			 unsigned int arm);

/* Warns of each mean that is from only some of the good repeats. */
void dataset_check_incomplete(struct dataset *dataset);

/* Completes a filled dataset, and warns of whatever makes it less comparable. */
void dataset_check(struct dataset *dataset);

#endif /* ANALYSIS_SOURCES_H */
