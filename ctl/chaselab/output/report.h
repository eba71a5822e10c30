/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One HTML page, with its pictures inline, that needs no script or network. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "analysis/dataset.h"

void report_dataset(GString *out, const struct dataset *dataset);

/* @paths are files that "chasectl sweep --json" wrote. */
bool report_sweeps(GString *out, const char *const *paths, size_t count,
		   GError **error);

#endif /* OUTPUT_REPORT_H */
