// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib-unix.h>

#include "observe/kallsyms.h"
#include "observe/live.h"
#include "observe/profiler.h"
#include "observe/recorder.h"
#include "results/warning.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"

#define SYMBOLS_POLL_MS 100

/**
 * struct profiler - for the whole run, and from @guests on for one repeat
 * @observer: first, so that the hooks can find the rest
 * @record: --profile was given
 * @plan: the events that perf can use
 * @listener: the run's socket, or -1
 * @guests: the repeat's
 * @symbols: theirs, once someone has wanted them
 * @recorder: perf, with --profile
 * @viewer: a connected top, or -1
 * @source: waits for a viewer, for its symbols, or for it to leave
 * @viewed: there has been one
 */
struct profiler {
	struct observer observer;
	bool record;
	struct perf_plan plan;
	int listener;

	const struct observed *guests;
	struct kallsyms *symbols;
	struct recorder *recorder;
	int viewer;
	guint source;
	bool viewed;
};

static struct profiler *profiler_of(struct observer *observer)
{
	return (struct profiler *)observer;
}

static void await_viewer(struct profiler *self);

static gboolean on_viewer_gone(int fd G_GNUC_UNUSED,
			       GIOCondition condition G_GNUC_UNUSED, void *data)
{
	struct profiler *self = data;

	close_and_clear(&self->viewer);
	await_viewer(self);
	return G_SOURCE_REMOVE;
}

static gboolean offer_symbols(void *data)
{
	struct profiler *self = data;
	g_autoptr(GString) text = g_string_new(NULL);
	const char *trouble = kallsyms_trouble(self->symbols);
	unsigned int i;

	/* A viewer is not worth a repeat, which may have taken hours. */
	if (trouble) {
		g_string_printf(text, LIVE_REFUSAL "%s\n", trouble);
		live_send(self->viewer, text->str, text->len);
		return on_viewer_gone(self->viewer, G_IO_HUP, self);
	}
	if (!kallsyms_done(self->symbols))
		return G_SOURCE_CONTINUE;
	for (i = 0; i < self->guests->count; i++)
		g_string_append_printf(
			text, "%d %d\n",
			machine_process(self->guests->machines[i])->pid,
			kallsyms_fd(self->symbols, i));
	g_string_append_c(text, '\n');
	live_send(self->viewer, text->str, text->len);
	self->source = g_unix_fd_add(self->viewer, G_IO_IN | G_IO_HUP,
				     on_viewer_gone, self);
	return G_SOURCE_REMOVE;
}

static gboolean on_viewer(int fd, GIOCondition condition G_GNUC_UNUSED,
			  void *data)
{
	struct profiler *self = data;

	self->viewer = live_accept(fd);
	if (self->viewer < 0)
		return G_SOURCE_CONTINUE;
	self->viewed = true;
	if (!self->symbols)
		self->symbols = kallsyms_fetch(self->guests);
	self->source = g_timeout_add(SYMBOLS_POLL_MS, offer_symbols, self);
	return G_SOURCE_REMOVE;
}

static void await_viewer(struct profiler *self)
{
	if (self->listener >= 0)
		self->source =
			g_unix_fd_add(self->listener, G_IO_IN, on_viewer, self);
	else
		self->source = 0;
}

static bool on_ready(struct observer *observer, const struct observed *guests,
		     GError **error)
{
	struct profiler *self = profiler_of(observer);

	self->guests = guests;
	/* perf kvm sees nothing of emulated guests. */
	if (!guests->kvm)
		close_and_clear(&self->listener);
	if (!self->record)
		return true;
	self->symbols = kallsyms_fetch(guests);
	if (!kallsyms_wait(self->symbols, loop_after(guests->grace_ns)))
		return lab_fail(error, "the guests' symbols could not be had");
	if (kallsyms_trouble(self->symbols))
		return lab_fail(error, "%s", kallsyms_trouble(self->symbols));
	self->recorder = recorder_new(&self->plan, guests, error);
	return self->recorder;
}

static void on_open(struct observer *observer)
{
	struct profiler *self = profiler_of(observer);

	if (self->recorder)
		recorder_open(self->recorder);
	await_viewer(self);
}

static void on_close(struct observer *observer)
{
	struct profiler *self = profiler_of(observer);

	if (self->recorder)
		recorder_close(self->recorder);
	loop_remove(&self->source);
	close_and_clear(&self->viewer);
}

static bool on_finish(struct observer *observer, struct repeat_writer *writer,
		      const struct repeat_outcome *outcome, GError **error)
{
	struct profiler *self = profiler_of(observer);
	g_autoptr(json_object) profile = NULL;
	g_autoptr(GError) cause = NULL;

	if (self->viewed)
		warning_add(
			outcome->warnings, "top_watching",
			"chaselab top was watching, which perturbs the guests");
	if (!self->recorder)
		return true;
	profile = recorder_finish(self->recorder, self->symbols,
				  outcome->counters, &cause);
	if (profile)
		return repeat_writer_profile(writer, profile, error);
	/* The measurement stands without it, and may have taken hours. */
	warning_add(outcome->warnings, "no_profile", REPEAT_NO_PROFILE "%.300s",
		    g_strdelimit(cause->message, "\n\t", ' '));
	return true;
}

static void on_end(struct observer *observer)
{
	struct profiler *self = profiler_of(observer);

	g_clear_pointer(&self->recorder, recorder_free);
	g_clear_pointer(&self->symbols, kallsyms_free);
	self->guests = NULL;
	self->viewed = false;
}

struct observer *profiler_new(bool record, GError **error)
{
	struct perf_plan plan = {};
	struct profiler *self;

	if (record && !perf_probe(&plan, error))
		return NULL;
	self = g_new(struct profiler, 1);
	*self = (struct profiler){
		.observer = { .ready = on_ready,
			      .open = on_open,
			      .close = on_close,
			      .finish = on_finish,
			      .end = on_end },
		.record = record,
		.plan = plan,
		.listener = live_listen(),
		.viewer = -1,
	};
	return &self->observer;
}

void profiler_free(struct observer *observer)
{
	if (observer)
		close_and_clear(&profiler_of(observer)->listener);
	g_free(observer);
}
