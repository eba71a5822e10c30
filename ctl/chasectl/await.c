// SPDX-License-Identifier: GPL-2.0-or-later
#include <poll.h>
#include <signal.h>

#include "chasectl/await.h"
#include "lib/progress.h"

/* Each look takes a CPU from the load, so without a bar to draw they are rare. */
#define REDRAW_MS  250
#define RECHECK_MS 5000

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

/* Signals are blocked except inside await_event(), so a plain flag will do. */
static bool interrupted;
static bool catching;
static sigset_t mask_while_asleep;

static void on_signal(int number)
{
	(void)number;
	interrupted = true;
}

void await_catch_signals(void)
{
	struct sigaction action = { .sa_handler = on_signal }, old;
	sigset_t blocked;
	size_t i;

	sigemptyset(&blocked);
	for (i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		sigaction(stop_signals[i], NULL, &old);
		/* nohup's wish is respected. */
		if (stop_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)
			continue;
		sigaddset(&blocked, stop_signals[i]);
		sigaction(stop_signals[i], &action, NULL);
	}
	sigprocmask(SIG_BLOCK, &blocked, &mask_while_asleep);
	/* A closed pipe must not leave a run behind either. */
	signal(SIGPIPE, SIG_IGN);
	catching = true;
}

bool await_interrupted(void)
{
	static const struct timespec no_time;

	/* Lets in any signal that is pending. */
	if (catching)
		ppoll(NULL, 0, &no_time, &mask_while_asleep);
	return interrupted;
}

bool await_event(const struct client *client, int timeout_ms)
{
	struct pollfd events = { nl_socket_get_fd(client->events), POLLIN, 0 };
	struct timespec timeout = { timeout_ms / 1000,
				    timeout_ms % 1000 * 1000000L };

	return ppoll(&events, 1, &timeout,
		     catching ? &mask_while_asleep : NULL) > 0;
}

static bool reached(enum goal goal, const struct kchase_status *status)
{
	bool closed = kchase_state_is_final(status->state);

	switch (goal) {
	case GOAL_SET_UP:
		return status->state != KCHASE_STATE_PREPARING;
	case GOAL_RUNNING:
		return closed || status->state == KCHASE_STATE_RUNNING;
	case GOAL_WINDOW_CLOSED:
		return closed;
	default:
		return closed && !status->lingering;
	}
}

static void show_progress(const char *label, const struct kchase_status *status)
{
	double since_ns =
		(double)status->now_ns - (double)status->window_start_ns;
	double warmup_ns = (double)status->warmup_ns;
	double duration_ns = (double)status->duration_ns;
	double fraction = -1, left_s = -1;
	const char *phase = "stopping";
	char text[160];

	if (status->state == KCHASE_STATE_PREPARING) {
		phase = "setting up";
		fraction = (double)status->setup_percent / 100;
	} else if (status->state == KCHASE_STATE_READY) {
		phase = "ready, waiting for 'chasectl go'";
	} else if (status->state == KCHASE_STATE_RUNNING) {
		phase = since_ns < 0 ? "warming up" : "measuring";
		if (status->duration_ns != KCHASE_NONE) {
			fraction = (warmup_ns + since_ns) /
				   (warmup_ns + duration_ns);
			left_s = (duration_ns - since_ns) / 1e9;
		}
	}
	snprintf(text, sizeof(text), "%s%s", label, phase);
	progress_show(text, fraction, left_s);
}

bool await_goal(struct client *client, enum goal goal, const char *label,
		struct run_status *run)
{
	bool ok = client->events ||
		  client_subscribe(client, KCHASE_MCGRP_STATE);
	bool stopping = false, missed;

	/* Events only wake this loop, so it does not matter if some are lost. */
	while (ok) {
		ok = client_read_events(client, NULL, NULL, &missed) &&
		     remote_status(client, run->run_id, run);
		if (ok && !stopping && await_interrupted()) {
			ok = remote_command(client, KCHASE_CMD_STOP,
					    run->run_id);
			goal = GOAL_LOAD_OFF;
			stopping = true;
		}
		if (!ok || reached(goal, &run->status))
			break;
		show_progress(label, &run->status);
		await_event(client,
			    progress_visible() ? REDRAW_MS : RECHECK_MS);
	}
	progress_clear();
	return ok;
}

struct kchase_result *await_run(struct client *client,
				const struct kchase_spec *spec,
				const char *label)
{
	struct run_status run;

	if (!remote_start(client, spec, &run.run_id) ||
	    !await_goal(client, GOAL_WINDOW_CLOSED, label, &run))
		return NULL;
	return remote_result(client, run.run_id);
}
