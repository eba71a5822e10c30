/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The warnings that were saved with the repeats: each once, and who had it. */
#ifndef ANALYSIS_WARNINGS_H
#define ANALYSIS_WARNINGS_H

#include "analysis/dataset.h"

GPtrArray *saved_warnings_new(void);

/* Takes the "warnings" of @source, which is part of a good @repeat of @group. */
void saved_warnings_add(GPtrArray *remarks, const struct group *group,
			const struct repeat *repeat, json_object *source);

/* Makes them warnings of the filled @dataset. */
void saved_warnings_tell(const GPtrArray *remarks, struct dataset *dataset);

#endif /* ANALYSIS_WARNINGS_H */
