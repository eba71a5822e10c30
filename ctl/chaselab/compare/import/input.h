/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file of results that chaselab did not make. Each kind has a reader. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "compare/analysis/dataset.h"

/* Of all the files' numbers: one that reads only one way, and one that was @guessed. */
struct marks {
	double plain;
	double guessed;
	bool point; /* one can have only a decimal point */
};

/*
 * Each of chasectl's runs is a repeat of the one case, until a file turns out to
 * be @mixed. All files are then read again, @by_job.
 */
struct job_sorting {
	bool mixed;
	bool by_job;
	const char *first_name; /* of the file's first run; interned */
	const char *first_knobs;
};

/* Errors start with "@path:". With @several files, each is an arm, named @label. */
struct input {
	const char *path;
	const char *label;
	bool several;
	struct dataset *dataset;
	GHashTable *labels; /* of the rounds in all files, each to its number */
	GHashTable *seen; /* for cell_has_copy() */
	struct marks *marks;
	struct job_sorting *sorting;
};

/* As dataset_place(). @arm is NULL unless the file has several of its own. */
struct cell_data *input_place(const struct input *input, const char *case_name,
			      const char *arm, GError **error);

bool input_csv(const struct input *input, const char *text, GError **error);

/* What "chasectl run" or "survey" prints with --json, and "run" with --csv. */
bool input_chasectl(const struct input *input, json_object *stats,
		    GError **error);
bool input_chasectl_csv(const struct input *input, const char *text,
			GError **error);

#define CHASECTL_CSV_START "run_id,state,emulated,"

bool input_hyperfine(const struct input *input, json_object *root,
		     GError **error);

#endif /* IMPORT_INPUT_H */
