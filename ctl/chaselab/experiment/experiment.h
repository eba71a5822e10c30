/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An experiment file: a table whose rows are cases and whose columns are arms.
 * Documentation/experiments.md describes the syntax.
 */
#ifndef EXPERIMENT_EXPERIMENT_H
#define EXPERIMENT_EXPERIMENT_H

#include "experiment/settings.h"

#define EXPERIMENT_MAX_BYTES (1024 * 1024)
#define EXPERIMENT_MAX_CASES 256
#define EXPERIMENT_MAX_ARMS  32
#define EXPERIMENT_MAX_NAME  64

/* One case under one arm. */
struct cell {
	unsigned int case_index;
	unsigned int arm_index;
	const char *case_name;
	const char *arm_name;
	struct settings settings;
};

/* A checked experiment file. */
struct experiment {
	char *path; /* the file, as the user named it */
	char *name; /* its base name without the extension */
	char *text; /* its contents, as UTF-8 */
	char **cases; /* their names; a file with none has one, "default" */
	char **arms; /* likewise; the first is the baseline */
	unsigned int case_count; /* at least 1 */
	unsigned int arm_count; /* at least 1 */
	unsigned int cell_count; /* their product */
	bool has_repeats; /* the file sets repeats somewhere */
	struct cell *cells; /* case by case, and within a case arm by arm */
};

#define for_each_cell(cell, experiment)                     \
	for (unsigned int cell##_at = 0;                    \
	     cell##_at < (experiment)->cell_count &&        \
	     ((cell) = &(experiment)->cells[cell##_at], 1); \
	     cell##_at++)

/*
 * Reads and checks a file, jobs included. It looks at nothing else on the
 * host. An error starts with "FILE:LINE: ".
 */
struct experiment *experiment_load(const char *path, GError **error);

/* The same, for contents that are already in memory. */
struct experiment *experiment_parse(const char *path, const char *data,
				    size_t size, GError **error);

/* As if the file had repeats = @least..@most; or just @most, if @least is 0. */
void experiment_set_repeats(struct experiment *experiment, u64 least, u64 most);

/* Moves the case, or with @arm the arm, of that @name to @place. False if there is none. */
bool experiment_move(struct experiment *experiment, bool arm, const char *name,
		     unsigned int place);

void experiment_free(struct experiment *experiment);

/* For g_autoptr(experiment_t). */
typedef struct experiment experiment_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(experiment_t, experiment_free)

#endif /* EXPERIMENT_EXPERIMENT_H */
