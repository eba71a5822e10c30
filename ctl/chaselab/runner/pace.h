/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The progress bar of a run, and its guess at the time left. */
#ifndef RUNNER_PACE_H
#define RUNNER_PACE_H

#include "experiment/schedule.h"
#include "fleet/fleet.h"

/**
 * struct pace - how far the run has come; it starts as zero
 * @expected_ns: the estimate for all the repeats that are to run
 * @finished_ns: the estimate for those that have
 * @taken_ns: what they really took, which corrects the rest
 * @slot: the repeat in hand
 * @fleet: its guests
 * @start_ns: when it began
 * @timer: redraws the bar
 */
struct pace {
	double expected_ns;
	double finished_ns;
	double taken_ns;
	const struct slot *slot;
	const struct fleet *fleet;
	u64 start_ns;
	guint timer;
};

/* Call for each repeat that is to run, before the first. */
void pace_expect(struct pace *pace, const struct slot *slot);

void pace_begin(struct pace *pace, const struct slot *slot,
		const struct fleet *fleet);

/* Erases the bar, and returns how long the repeat took. */
double pace_end(struct pace *pace);

#endif /* RUNNER_PACE_H */
