/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a results directory. */
#ifndef RESULTS_READER_H
#define RESULTS_READER_H

#include "results/cell.h"
#include "results/index.h"
#include "results/repeat.h"

struct results {
	char *dir;
	json_object *index;
	char *name; /* the experiment's */
	char **command; /* a line that repeats it */
	double gate_pct; /* the gate that decided when to stop, or NAN */
	struct shard shard;
	char **cases;
	char **arms;
	unsigned int case_count;
	unsigned int arm_count;
	struct saved_cell *cells; /* case by case, and arm by arm */
	GPtrArray *repeats; /* of struct repeat, by case, arm and index */
	unsigned int strays; /* repeats that the index has no place for */
};

struct results *results_read(const char *dir, GError **error);
void results_free(struct results *results);

typedef struct results results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)

#endif /* RESULTS_READER_H */
