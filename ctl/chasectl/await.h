/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Waiting for a run to get somewhere, and stopping it on a signal. */
#ifndef CHASECTL_AWAIT_H
#define CHASECTL_AWAIT_H

#include "chasectl/remote.h"

enum goal {
	GOAL_SET_UP, /* ready, or further */
	GOAL_RUNNING, /* running, or further */
	GOAL_WINDOW_CLOSED,
	GOAL_LOAD_OFF, /* not even lingering */
};

/*
 * From now on SIGINT, SIGTERM and SIGHUP stop the run that is awaited, and do
 * not end the program.
 */
void await_catch_signals(void);
bool await_interrupted(void);

/* Sleeps until a signal or @timeout_ms, or returns true for an event. */
bool await_event(const struct client *client, int timeout_ms);

/**
 * await_goal() - wait, with a progress bar on a terminal
 * @client: it is subscribed to state changes on the way
 * @goal: a run that ends reaches every goal
 * @label: goes before the bar's text; may be empty
 * @run: in: the run's id, or KCHASE_NONE; out: its status
 *
 * Return: false if the module could not be asked.
 */
bool await_goal(struct client *client, enum goal goal, const char *label,
		struct run_status *run);

/* Starts @spec, waits for its window to close, and returns the results or NULL. */
struct kchase_result *await_run(struct client *client,
				const struct kchase_spec *spec,
				const char *label);

#endif /* CHASECTL_AWAIT_H */
