/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one judgement of a row: a metric of an arm, against the baseline's. Every
 * output, the stopping rule, the gate and bisect go by it. method.md has the rules.
 */
#ifndef ANALYSIS_JUDGEMENT_H
#define ANALYSIS_JUDGEMENT_H

#include "compare/analysis/dataset.h"

#define JUDGEMENT_MARGIN_PCT 2

/* A whole table has the last of these that any of its rows has. */
enum verdict {
	VERDICT_NONE, /* there is nothing to compare */
	VERDICT_SAME,
	VERDICT_UNDECIDED,
	VERDICT_BETTER,
	VERDICT_CHANGED,
	VERDICT_UNJUDGED,
	VERDICT_WORSE,
	VERDICTS
};

extern const char *const verdict_names[VERDICTS];

static inline bool verdict_differs(enum verdict verdict)
{
	return verdict == VERDICT_BETTER || verdict == VERDICT_WORSE ||
	       verdict == VERDICT_CHANGED;
}

/* Under the gate, the repeats of a file that sets none. */
#define GATE_LEAST_REPEATS 3
#define GATE_MOST_REPEATS  20

/* The gate too goes by the last that any row has. */
enum gate {
	GATE_PASSED, /* a regression is ruled out, or there is no gate */
	GATE_UNSURE,
	GATE_INVALID,
	GATE_FAILED,
};

/**
 * struct judgement - it; what is undefined is NAN
 * @test: with both sides: the rounds that both have if it is @paired, and of the
 *        baseline no later rounds than the arm's if that could stop early
 * @paired: by round
 * @directed: percentages are improvements; otherwise they are changes
 * @change_pct: from the baseline's mean, whatever the direction
 * @pct: the improvement, or else that change
 * @ci95: its 95% interval
 * @alpha: the level of each look
 * @ci: the interval at that level
 * @p: of this row alone, at one look
 * @p_adjusted: for the looks, and for the table's other rows; of a main row
 * @margin_pct: within which it is the same
 * @verdict: from all those
 * @reason: why it is unjudged, or NULL
 * @disturbed: that is the reason, which more rounds may outweigh
 * @gate: of a main row
 * @gate_pct: what that went by
 * @needed: if it is unsure, about how many repeats would do
 * @settled: more rounds are not wanted
 */
struct judgement {
	struct test test;
	bool paired;
	bool directed;
	double change_pct;
	double pct;
	struct interval ci95;
	double alpha;
	struct interval ci;
	double p;
	double p_adjusted;
	double margin_pct;
	enum verdict verdict;
	const char *reason;
	bool disturbed;
	enum gate gate;
	double gate_pct;
	double needed;
	bool settled;
};

/* Judges the main rows of a filled @dataset, together. */
void dataset_judge(struct dataset *dataset);

/* @cell is not the baseline. A row that is no main one is judged alone. */
struct judgement judgement_of(const struct cell_data *cell,
			      const struct measure *measure);

/* The same, less its intervals and its verdict, for the many counters. */
struct judgement judgement_begin(const struct cell_data *cell,
				 const struct measure *measure);

/* Counts the main rows with each verdict in @counts, and returns the table's. */
enum verdict dataset_verdict(const struct dataset *dataset,
			     unsigned int counts[VERDICTS]);

/* Whether @cell, which may be the baseline, needs no more repeats. */
bool cell_is_settled(const struct cell_data *cell);

/* False if it is between two of the points at which it may stop. */
bool cell_is_at_a_look(const struct cell_data *cell);

/* How many rounds of the baseline count against @cell. */
unsigned int cell_rounds_compared(const struct cell_data *cell);

/* Gives the @row of @cell and @measure, which has its test, any reason to be unjudged. */
void validity_check(const struct cell_data *cell, const struct measure *measure,
		    struct judgement *row);

/* The values of the rounds that an arm and the baseline both have. */
struct pairs {
	size_t n;
	double *base;
	double *arm;
	struct origin *origins; /* the arm's */
};

/* Fills zeroed @pairs. False if the design, or too few of them, says not to pair. */
bool pairs_find(struct pairs *pairs, const struct cell_data *cell,
		const struct measure *measure);
void pairs_clear(struct pairs *pairs);

typedef struct pairs pairs_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairs_t, pairs_clear)

#endif /* ANALYSIS_JUDGEMENT_H */
