/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The progress bar of a run, and its guess at the time left. */
#ifndef RUNNER_ETA_H
#define RUNNER_ETA_H

#include "experiment/schedule.h"
#include "fleet/fleet.h"

/**
 * struct eta - how far the run has come; it starts as zero
 * @expected_ns: the estimate for all the repeats that are to run
 * @finished_ns: the estimate for those that have
 * @taken_ns: what they really took, which corrects the rest
 * @trial: the repeat in hand
 * @fleet: its guests
 * @start_ns: when it began
 * @timer: redraws the bar
 */
struct eta {
	double expected_ns;
	double finished_ns;
	double taken_ns;
	const struct trial *trial;
	const struct fleet *fleet;
	u64 start_ns;
	guint timer;
};

/* Call for each repeat that is to run, before the first. */
void eta_expect(struct eta *eta, const struct trial *trial);

void eta_begin(struct eta *eta, const struct trial *trial,
	       const struct fleet *fleet);

/* Erases the bar, and returns how long the repeat took. */
double eta_end(struct eta *eta);

#endif /* RUNNER_ETA_H */
