/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a comparison is decided, and which way. compare.md has the method. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/stats.h"

#define VERDICT_MARGIN_PCT 2

enum verdict {
	VERDICT_UNDECIDED,
	VERDICT_BETTER,
	VERDICT_WORSE,
	VERDICT_SAME,
};

extern const char *const verdict_names[];

/* repeats = @least..@most, and the margin. With @least 0, there is one look. */
struct looks {
	u64 least;
	u64 most;
	double margin_pct;
};

/* From a cell's saved @settings, which may be NULL. */
struct looks looks_of(json_object *settings);

/* Whether a verdict may be given after that many @rounds. */
bool looks_include(const struct looks *looks, u64 rounds);

/* The level of each look, at which all of them together keep to STATS_ALPHA. */
double looks_alpha(const struct looks *looks);

/* @contrast has its interval at @alpha. @gain says if the arm's mean is the better. */
enum verdict verdict_of(const struct contrast *contrast, bool gain,
			double alpha, double margin_pct);

#endif /* ANALYSIS_VERDICT_H */
