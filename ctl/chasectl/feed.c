// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>

#include "chasectl/await.h"
#include "chasectl/feed.h"
#include "chasectl/wire.h"

/* How soon an unloaded module is noticed, when it had no run to end. */
#define RECHECK_MS 5000

static bool comes_after(const struct kchase_sample *a,
			const struct kchase_sample *b)
{
	if (a->interval != b->interval)
		return a->interval > b->interval;
	return a->job != b->job ? a->job > b->job : a->thread > b->thread;
}

static bool take_sample(u64 run_id, const struct kchase_sample *sample,
			void *context)
{
	struct feed *feed = context;
	u64 due = feed->has_last ? feed->last.interval + 1 :
				   feed->first_interval;

	if (run_id != feed->run.run_id ||
	    sample->interval < feed->first_interval ||
	    (feed->has_last && !comes_after(sample, &feed->last)))
		return true;
	if (sample->interval > due)
		warnx("intervals %llu to %llu were dropped before they were read: raise --keep. The totals still include them",
		      due, sample->interval - 1);
	feed->has_last = true;
	feed->last = *sample;
	return feed->on_sample(run_id, sample, feed->context);
}

/* Turns to @run_id if it is a later run. False if it is not the one followed. */
static bool turn_to(struct feed *feed, u64 run_id)
{
	if (run_id > feed->run.run_id && feed->every_run) {
		feed->run.run_id = run_id;
		feed->run.status.state = KCHASE_NONE;
		feed->has_last = false;
		feed->first_interval = 0;
	}
	return run_id == feed->run.run_id;
}

static void take_state(struct feed *feed, const struct run_status *run)
{
	bool changed = run->status.state != feed->run.status.state ||
		       run->status.lingering != feed->run.status.lingering;

	/* An event can be older than a status that was asked for since. */
	if (feed->run.status.state != KCHASE_NONE &&
	    run->status.now_ns < feed->run.status.now_ns)
		return;
	feed->run = *run;
	if (changed && feed->on_state)
		feed->on_state(run, feed->context);
}

static bool take_event(struct nlmsghdr *message, void *context)
{
	struct feed *feed = context;
	struct run_status run;

	if (!turn_to(feed, wire_run_id(message)))
		return true;
	if (genlmsg_hdr(message)->cmd == KCHASE_CMD_SAMPLES_NTF)
		return remote_read_samples(message, take_sample, feed);
	if (genlmsg_hdr(message)->cmd == KCHASE_CMD_STATE_NTF &&
	    remote_read_status(message, &run))
		take_state(feed, &run);
	return true;
}

/* The status is asked for first, so a closed window's samples are all there. */
static bool catch_up(struct client *client, struct feed *feed)
{
	struct run_status run;

	if (!remote_status(client,
			   feed->every_run ? KCHASE_NONE : feed->run.run_id,
			   &run))
		return false;
	if (!turn_to(feed, run.run_id)) {
		warnx("the kchase module has been reloaded");
		return false;
	}
	if (!remote_samples(client, run.run_id,
			    feed->has_last ? feed->last.interval :
					     feed->first_interval,
			    take_sample, feed))
		return false;
	take_state(feed, &run);
	return true;
}

bool feed_dump(struct client *client, struct feed *feed, u64 run_id)
{
	struct run_status run;

	if (!remote_status(client, run_id, &run))
		return false;
	feed->run.run_id = run.run_id;
	feed->run.status.state = KCHASE_NONE;
	if (feed->every_run && run.run_id)
		feed->first_interval = run.status.intervals +
				       kchase_state_is_final(run.status.state);
	return catch_up(client, feed);
}

bool feed_follow(struct client *client, struct feed *feed, u64 run_id)
{
	bool ok = client_subscribe(client, KCHASE_MCGRP_STATE) &&
		  client_subscribe(client, KCHASE_MCGRP_SAMPLES) &&
		  feed_dump(client, feed, run_id);
	bool stopping = false, missed;

	while (ok && !fflush(stdout) &&
	       (feed->every_run ||
		!kchase_state_is_final(feed->run.status.state))) {
		bool quiet = !await_event(client, RECHECK_MS);

		if (!stopping && await_interrupted()) {
			ok = remote_command(client, KCHASE_CMD_STOP,
					    feed->run.run_id);
			stopping = true;
		}
		ok = ok &&
		     client_read_events(client, take_event, feed, &missed);
		if (ok && missed)
			warnx("too slow for the module's events: fetching what was missed");
		if (ok && (missed || quiet))
			ok = catch_up(client, feed);
	}
	return ok && !ferror(stdout);
}
