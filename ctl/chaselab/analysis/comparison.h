/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One metric of an arm against the baseline's, by the test that suits the design. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/dataset.h"

/**
 * struct comparison - the result
 * @base: if it is @paired, of the rounds that both sides have; if the arm repeats
 *        until decided, of no later rounds than the arm's
 * @arm: likewise
 * @contrast: with its interval at STATS_ALPHA
 * @paired: by round
 * @p_adjusted: Holm's, over the headline rows; NAN for the others
 * @alpha: the level of its verdict
 * @strict: the contrast at that level; values that never vary count as rounded
 * @verdict: from that
 */
struct comparison {
	struct summary base;
	struct summary arm;
	struct contrast contrast;
	bool paired;
	double p_adjusted;
	double alpha;
	struct contrast strict;
	enum verdict verdict;
};

/* The values of the rounds that an arm and the baseline both have. */
struct pairs {
	size_t n;
	double *base;
	double *arm;
	struct origin *origins; /* the arm's */
};

/* Fills zeroed @pairs. False if the design, or too few of them, says not to pair. */
bool pairs_find(struct pairs *pairs, const struct row *row, const char *metric,
		unsigned int arm);
void pairs_clear(struct pairs *pairs);
typedef struct pairs pairs_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairs_t, pairs_clear)

/* @arm is not the baseline. @row need not have @metric. */
struct comparison comparison_of(const struct row *row, const char *metric,
				unsigned int arm);

/*
 * Whether @arm is significantly worse than a baseline that is itself made @pct
 * worse. That is what an interval would say, for a comparison that has none.
 */
bool comparison_is_worse_by(const struct row *row, const struct metric *metric,
			    unsigned int arm, double pct);

/* Works out the headline rows of a filled @dataset, and adjusts their p. */
void comparisons_adjust(struct dataset *dataset);

/* Whether @arm, which may be the baseline, needs no more repeats for a verdict. */
bool row_is_decided(const struct row *row, unsigned int arm);

#endif /* ANALYSIS_COMPARISON_H */
