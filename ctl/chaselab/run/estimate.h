/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a repeat will take, and the progress bar that goes by it. */
#ifndef RUN_ESTIMATE_H
#define RUN_ESTIMATE_H

#include "run/site/site.h"

/**
 * struct estimate - for one repeat
 * @guests: the size of the fleet, or 0 if the settings give none
 * @memory_bytes: of this machine's, if all of it is touched
 * @time_ns: from the first boot to the last report
 */
struct estimate {
	unsigned int guests;
	u64 memory_bytes;
	double time_ns;
};

struct estimate estimate_repeat(const struct site *site,
				const struct settings *settings);

/**
 * struct eta - how far a run has come; all but the first two start as zero
 * @site: where it runs
 * @expected_ns: the estimate for all the repeats that are to run
 * @finished_ns: the estimate for those that have
 * @taken_ns: what they really took, which corrects the rest
 * @cell: that of the repeat in hand
 * @own_ns: the estimate for that one
 * @start_ns: when it began
 * @timer: redraws the bar
 */
struct eta {
	const struct site *site;
	double expected_ns;
	double finished_ns;
	double taken_ns;
	const struct cell *cell;
	double own_ns;
	u64 start_ns;
	guint timer;
};

void eta_begin(struct eta *eta, const struct cell *cell);

struct eta_reading {
	double fraction; /* of the estimated work, so it never falls */
	double left_ns; /* negative once the repeat has outlasted its estimate */
};

/* Where the run stands, @spent_ns into the repeat in hand. */
struct eta_reading eta_read(const struct eta *eta, double spent_ns);

/* Erases the bar, and returns how long the repeat took. */
double eta_end(struct eta *eta);

#endif /* RUN_ESTIMATE_H */
