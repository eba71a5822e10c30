/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Experiments whose outcome is known beforehand, on any sound host. */
#ifndef VERIFY_TRUTH_H
#define VERIFY_TRUTH_H

#include "results/profile.h"
#include "verify/freezer.h"

#define TRUTH_MAX_CASES 2

/* What a truth's experiment gave, case by case. */
struct evidence {
	GArray *figures[TRUTH_MAX_CASES];
	struct profile profiles[TRUTH_MAX_CASES];
	struct freezer freezer;
	const char *apicv;
};

/**
 * struct truth - one check
 * @name: a word, by which it can be picked
 * @claim: what must hold
 * @needs: names of preflight checks; without one of them it is skipped
 * @lines: of an experiment file with one repeat on one host CPU, or NULL
 * @choose_lines: gives them instead, where they depend on the host
 * @freeze: the guest is stopped for a while
 * @profile: perf records
 * @intel: of the nested hosts, only Intel's can show it
 * @judge: whether the claim held; it says in @seen what was seen
 */
struct truth {
	const char *name;
	const char *claim;
	const char *needs[4];
	const char *lines;
	const char *(*choose_lines)(void);
	bool freeze;
	bool profile;
	bool intel;
	bool (*judge)(const struct evidence *evidence, GString *seen);
};

/* The last has no name. */
extern const struct truth truths[];

#endif /* VERIFY_TRUTH_H */
