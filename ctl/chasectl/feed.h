/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Samples and states as they come: in order, once each, and with none left out. */
#ifndef CHASECTL_FEED_H
#define CHASECTL_FEED_H

#include "chasectl/remote.h"

/**
 * struct feed - a reader of events
 * @on_sample: gets each sample
 * @on_state: gets each change of state; may be NULL
 * @context: for both
 * @every_run: go on to later runs, and skip the samples from before the start
 *
 * The rest is private, and starts zeroed.
 */
struct feed {
	sample_fn *on_sample;
	void (*on_state)(const struct run_status *run, void *context);
	void *context;
	bool every_run;

	struct run_status run;
	bool has_last;
	struct kchase_sample last;
	u64 first_interval;
};

/* Hands over the samples that @run_id has so far, and warns of dropped ones. */
bool feed_dump(struct client *client, struct feed *feed, u64 run_id);

/*
 * Hands over samples until the window of @run_id closes or, with @every_run, for
 * ever. A caught signal stops the run. Its last status is left in @feed->run.
 */
bool feed_follow(struct client *client, struct feed *feed, u64 run_id);

#endif /* CHASECTL_FEED_H */
