/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A comparison for programs. Documentation/compare.md lists the fields. */
#ifndef OUTPUT_EXPORT_H
#define OUTPUT_EXPORT_H

#include "analysis/dataset.h"

json_object *export_json(const struct dataset *dataset);

/* The JSON's rows, or with one arm its summaries, for a spreadsheet. */
void export_csv(const struct dataset *dataset, GString *out);

#endif /* OUTPUT_EXPORT_H */
