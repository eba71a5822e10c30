/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file of results that chaselab did not make. Each kind has a reader. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "analysis/dataset.h"

/* What the files so far have had. */
struct input_history {
	GHashTable *labels; /* of rounds, each to its number */
	bool numbers; /* some rounds were numbers, and no labels */
	GHashTable *runs; /* the digests of chasectl's */
};

/* Errors start with "@path:". With @several files, each is an arm, named @label. */
struct input {
	const char *path;
	const char *label;
	bool several;
	struct dataset *dataset;
	struct input_history *history;
};

/* As dataset_place(). @arm is NULL unless the file has several of its own. */
struct group *input_place(const struct input *input, const char *case_name,
			  const char *arm, struct row **row, GError **error);

/* Counts a good repeat. */
void input_count(const struct input *input, struct group *group, bool emulated);

/* Counts one that has no value of @metric. */
void input_count_absent(struct group *group, const char *metric);

bool input_csv(const struct input *input, const char *text, GError **error);

/* What "chasectl run" prints with --json, and with --csv. */
bool input_chasectl(const struct input *input, json_object *stats,
		    GError **error);
bool input_chasectl_csv(const struct input *input, const char *text,
			GError **error);

#define CHASECTL_CSV_START "run_id,state,emulated,"

bool input_hyperfine(const struct input *input, json_object *root,
		     GError **error);

#endif /* IMPORT_INPUT_H */
