/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of plan, run and doctor. None changes or downloads anything. */
#ifndef RUN_CHECKS_H
#define RUN_CHECKS_H

#include "run/preflight.h"

enum check_flags {
	CHECK_ESSENTIAL = 1, /* without it no guest boots at all */
	CHECK_LOCAL = 2, /* where the site is this host */
	CHECK_NESTED = 4, /* where it is a nested host */
	CHECK_IMAGE = 8, /* in the second stage */
	CHECK_SSH = 16, /* where it is a host over ssh */
	CHECK_SITES = CHECK_LOCAL | CHECK_NESTED |
		      CHECK_SSH, /* with none, at all of them */
};

/**
 * struct check - something that a host may lack; functions give the remedy
 * @name: a word for doctor, or NULL if it is only about experiments
 * @offers: what it is good for
 * @probe: fails if this machine lacks it
 * @cell: fails if the cell in hand cannot run for want of it; may be NULL
 * @flags: of enum check_flags
 */
struct check {
	const char *name;
	const char *offers;
	bool (*probe)(GError **error);
	bool (*cell)(const struct preflight *pre, GError **error);
	unsigned int flags;
};

/* Those with a name come first, and the last is empty. */
extern const struct check preflight_checks[];

/* Runs the probe of the check @name, which must exist. */
bool preflight_probe(const char *name, GError **error);

#endif /* RUN_CHECKS_H */
