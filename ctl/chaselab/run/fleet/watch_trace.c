// SPDX-License-Identifier: GPL-2.0-or-later
/* --trace: tells the tracer of the guests, and brings it their gaps. */
#include "experiment/event.h"
#include "run/fleet/parse.h"
#include "run/fleet/placement.h"
#include "run/fleet/window.h"
#include "run/fleet/work.h"
#include "run/host/cpus.h"
#include "run/trace/tracer.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/error.h"
#include "util/lines.h"
#include "util/loop.h"

#define CPU_LIMIT "cgroup.cpu.max"

/* Streams one guest's gaps. fleet_keep_errors() wants the member as the task's data. */
struct gap_follower {
	struct task task;
	struct tracing *tracing;
	struct line_splitter lines;
	u64 threshold_ns;
};

/* With nothing to trace, it has no @followers. */
struct tracing {
	struct session session;
	struct tracer *tracer;
	struct gap_follower *followers;
};

static bool has_gaps(struct member *member)
{
	return member_is_booted(member) && member_is_measured(member) &&
	       member->kind == &job_work;
}

/* Something other than chaselab's placement may say where the vCPUs run. */
static bool may_move(const struct settings *cell)
{
	return settings_any(cell, "cgroup.cpuset.cpus") ||
	       events_include(cell, EVENT_SET) ||
	       events_include(cell, EVENT_RUN);
}

static void begin(struct window *window, void *state)
{
	unsigned int measured = 0, traced = 0;
	struct fleet *fleet = window->fleet;
	struct tracing *self = state;
	cpu_set_t cpus = fleet->cpus;
	struct member *member;

	if (!window->options->trace)
		return;
	for_each_member(member, fleet) {
		measured += member_is_measured(member);
		traced += has_gaps(member);
	}
	if (!traced) {
		warning_add(
			fleet->warnings, "no_trace",
			REPEAT_NO_TRACE
			"no measured job runs in a guest that chaselab boots");
		return;
	}
	if (!fleet->kvm) {
		lab_fail(
			&fleet->error,
			"--trace needs KVM, and these guests would be emulated: use --nested");
		return;
	}
	if (traced < measured)
		warning_add(
			fleet->warnings, "partly_traced",
			"the causes are of %u of %u measured guests: the others have no job, or were not booted by chaselab",
			traced, measured);
	fleet->phase = "preparing to trace";
	self->followers = g_new0(struct gap_follower, fleet->count);
	if (may_move(fleet->settings))
		cpus_read("/sys/devices/system/cpu/online", &cpus);
	session_open(&self->session, window->host, &cpus, &fleet->error);
}

static void take_line(const char *line, size_t size, bool whole, void *data)
{
	struct gap_follower *follower = data;
	struct member *member = follower->task.data;
	struct gap gap = { .guest = member->index,
			   .threshold_ns = follower->threshold_ns };

	if (member->fleet->failure || member->fleet->error)
		return;
	if (whole && parse_gap(line, size, member->settings->vcpus, &gap))
		tracer_gap(follower->tracing->tracer, &gap);
	else
		fleet_fail(member, "sent a malformed gap");
}

static void take_gaps(struct task *task, const char *data, size_t size)
{
	struct gap_follower *follower = (struct gap_follower *)task;

	lines_feed(&follower->lines, data, size, take_line, follower);
}

/* The highest of its jobs', from the statistics that it has just printed. */
static u64 threshold_ns(const struct member *member)
{
	g_autoptr(json_object) stats =
		json_parse(member->output->str, member->output->len, NULL);
	u64 ns = 0;

	for (size_t i = 0; i < json_count(stats, "jobs"); i++)
		ns = MAX(ns,
			 json_get_u64(json_at(stats, "jobs", i),
				      "knobs.preempt_threshold", GAP_MAX_NS));
	return ns ?: GAP_MAX_NS;
}

static bool follow_gaps(struct tracing *self, struct member *member)
{
	struct gap_follower *follower = &self->followers[member->index];

	follower->tracing = self;
	follower->threshold_ns = threshold_ns(member);
	follower->task = (struct task){ .on_stdout = take_gaps,
					.on_stderr = fleet_keep_errors,
					.data = member };
	return fleet_exec(member, &follower->task,
			  ARGV("chasectl", "gaps", "--follow", "--json"));
}

static bool follow(struct tracing *self, struct member *member, GError **error)
{
	return tracer_place(self->tracer, member->index,
			    machine_process(member->machine), error);
}

static bool limits_cpus(const struct settings *cell)
{
	const struct event *event;

	for_each_element(event, cell->events)
		if (!g_strcmp0(event->name, CPU_LIMIT))
			return true;
	return settings_any(cell, CPU_LIMIT);
}

static void start(struct window *window, void *state)
{
	g_autofree struct traced_guest *guests = NULL;
	struct fleet *fleet = window->fleet;
	struct tracing *self = state;
	struct member *member;

	if (!self->followers ||
	    !fleet_run(fleet, has_gaps, ARGV("chasectl", "stats", "--json"),
		       loop_after(fleet->grace_ns)))
		return;
	guests = g_new0(struct traced_guest, fleet->count);
	for_each_member(member, fleet) {
		if (!member_is_booted(member))
			continue;
		guests[member->index].count = member->settings->vcpus;
		guests[member->index].measured = has_gaps(member);
		if (!may_move(fleet->settings))
			placement_used(member->settings, member->turn,
				       &guests[member->index].cpus);
	}
	self->tracer = tracer_start(&self->session, guests, fleet->count,
				    limits_cpus(fleet->settings),
				    &fleet->error);
	if (!self->tracer)
		return;
	for_each_member(member, fleet)
		if ((member_is_booted(member) &&
		     !follow(self, member, &fleet->error)) ||
		    (has_gaps(member) && !follow_gaps(self, member)))
			return;
}

static void hear(void *state, enum fleet_news news, struct member *member)
{
	g_autoptr(GError) cause = NULL;
	struct tracing *self = state;

	if (!self->tracer)
		return;
	if (news != NEWS_ARRIVE)
		tracer_news(self->tracer, news, member ? member->index : 0);
	else if (!follow(self, member, &cause))
		fleet_fail(member, "could not be traced in its new QEMU: %s",
			   cause->message);
}

static void open_window(struct window *window, void *state)
{
	window->outcome.under[CONDITION_TRACED] = window->options->trace;
	hear(state, NEWS_OPEN, NULL);
}

static void close_window(struct window *window G_GNUC_UNUSED, void *state)
{
	hear(state, NEWS_CLOSE, NULL);
}

static bool await_gaps(struct tracing *self, struct member *member,
		       u64 deadline_ns)
{
	while (!fleet_task_done(member, &self->followers[member->index].task)) {
		if (!fleet_well(member->fleet))
			return false;
		if (!loop_step(deadline_ns))
			return fleet_fail(member,
					  "hung while sending its last gaps");
	}
	return !member->fleet->failure;
}

static void stop(struct window *window, void *state)
{
	u64 deadline_ns = loop_after(window->fleet->grace_ns);
	struct tracing *self = state;
	struct member *member;

	if (!self->tracer)
		return;
	for_each_member(member, window->fleet)
		if (has_gaps(member) && !await_gaps(self, member, deadline_ns))
			return;
	tracer_stop(self->tracer);
}

static void settle(void *state, struct member *member,
		   struct guest_record *record)
{
	struct tracing *self = state;

	if (self->tracer && !member->fleet->failure && has_gaps(member))
		tracer_settle(self->tracer, member->index, record);
}

static void save(struct window *window, void *state)
{
	struct fleet *fleet = window->fleet;
	struct tracing *self = state;

	if (self->tracer && !fleet->failure && !fleet->error)
		tracer_save(self->tracer, repeat_writer_dir(fleet->writer),
			    &fleet->error);
}

static void end(struct window *window, void *state)
{
	GError **error = &window->fleet->error;
	struct tracing *self = state;

	tracer_free(self->tracer);
	session_close(&self->session, *error ? NULL : error);
	g_free(self->followers);
}

const struct watcher trace_watcher = {
	.bytes = sizeof(struct tracing),
	.at = { [STAGE_BEGIN] = begin,
		[STAGE_READY] = start,
		[STAGE_OPEN] = open_window,
		[STAGE_CLOSE] = close_window,
		[STAGE_COLLECT] = stop,
		[STAGE_FINISH] = save,
		[STAGE_END] = end },
	.hear = hear,
	.guest = settle,
};
