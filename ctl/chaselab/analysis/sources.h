/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What dataset_load() fills and checks a dataset with. */
#ifndef ANALYSIS_SOURCES_H
#define ANALYSIS_SOURCES_H

#include "analysis/dataset.h"

/* Several become arms, named after them. */
struct dataset *dataset_from_folders(const char *const *dirs, size_t count,
				     GError **error);

/* Of one file, whose contents are @data. An error starts with "FILE:". */
struct dataset *dataset_from_data(const char *path, const char *data,
				  size_t size, GError **error);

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

/* Completes a filled dataset, and warns of whatever makes it less comparable. */
void dataset_check(struct dataset *dataset);

#endif /* ANALYSIS_SOURCES_H */
