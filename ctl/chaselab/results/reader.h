/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a results directory. Samples stay on the disk: see results/series.h. */
#ifndef RESULTS_READER_H
#define RESULTS_READER_H

#include "results/format.h"
#include "results/index.h"

/* A finished repeat. */
struct repeat {
	char *directory; /* its path */
	unsigned int case_index; /* its row */
	unsigned int arm_index; /* its column */
	unsigned int index; /* which of the cell's repeats */
	unsigned int guests; /* the size of the fleet */
	char *failure; /* why it failed, or cannot be read; NULL if good */
	bool stalled; /* left for the analysis to set, if any guest stalled */
	json_object *record; /* repeat.json, or NULL if that cannot be read */
};

/* @repeats holds struct repeat, ordered by case, arm and index. */
struct results {
	char *dir;
	json_object *index;
	unsigned int case_count;
	unsigned int arm_count;
	GPtrArray *repeats;
	unsigned int strays; /* repeats that the index has no place for */
};

struct results *results_read(const char *dir, GError **error);
void results_free(struct results *results);

typedef struct results results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)

const char *results_case(const struct results *results, unsigned int index);
const char *results_arm(const struct results *results, unsigned int index);

/* The cell's entry in results.json. */
json_object *results_cell(const struct results *results,
			  unsigned int case_index, unsigned int arm_index);

/* How many of the cell's repeats belong to this directory's shard. */
unsigned int results_planned(const struct results *results,
			     unsigned int case_index, unsigned int arm_index);

/*
 * Reads one repeat of the directory @dir. Damage is the repeat's @failure, and no
 * error: it must not put the other repeats out of reach.
 */
struct repeat *repeat_read(const char *dir, unsigned int case_index,
			   unsigned int arm_index, unsigned int index);
void repeat_free(struct repeat *repeat);

/* Fails a @repeat whose record says that its directory was moved or copied here. */
void repeat_check_place(struct repeat *repeat, const char *case_name,
			const char *arm_name);

/* Each reads one of the repeat's files; the caller puts the result. */
json_object *repeat_read_guest(const struct repeat *repeat, unsigned int guest,
			       GError **error);
json_object *repeat_read_profile(const struct repeat *repeat, GError **error);

/* Whether one of its own warnings has @code. */
bool repeat_warns(const struct repeat *repeat, const char *code);

#endif /* RESULTS_READER_H */
