/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A whole comparison, in each form that compare and report offer. */
#ifndef OUTPUT_COMPARE_H
#define OUTPUT_COMPARE_H

#include "analysis/dataset.h"

enum compare_form {
	COMPARE_TEXT,
	COMPARE_MARKDOWN,
	COMPARE_JSON,
	COMPARE_CSV,
	COMPARE_MATRIX,
	COMPARE_MARKDOWN_MATRIX,
};

/* For programs; Documentation/compare.md lists the fields. */
json_object *export_json(const struct dataset *dataset);

/* The JSON's rows, or with one arm its summaries, for a spreadsheet. */
void export_csv(const struct dataset *dataset, GString *out);

void compare_render(const struct dataset *dataset, enum compare_form form,
		    GString *out);

/* @metrics is NULL, or as for dataset_choose(). Likewise @gate_pct, for gate_check(). */
struct compare_options {
	enum compare_form form;
	const char *const *metrics;
	const double *gate_pct;
};

/*
 * Prints the comparison of results directories or of files, with its warnings on
 * stderr. It is an error, after the failures are listed, if no repeat counts.
 */
bool compare_paths(const char *const *paths, size_t count,
		   const struct compare_options *options, GError **error);

/* Prints the failed repeats and the warnings on stderr. */
void compare_warn(const struct dataset *dataset);

/* One HTML page, with its pictures inline, that needs no script or network. */
void report_dataset(GString *out, const struct dataset *dataset);

/* @paths are files that "chasectl sweep --json" wrote. */
bool report_sweeps(GString *out, const char *const *paths, size_t count,
		   GError **error);

#endif /* OUTPUT_COMPARE_H */
