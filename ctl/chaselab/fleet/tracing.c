// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/event.h"
#include "fleet/parse.h"
#include "fleet/tracing.h"
#include "fleet/work.h"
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

struct tracing {
	struct fleet *fleet;
	struct session session;
	struct tracer *tracer;
	struct gap_follower *followers;
};

static bool has_gaps(struct member *member)
{
	return member_is_booted(member) && member_is_measured(member) &&
	       member->kind == &job_work;
}

struct tracing *tracing_new(struct fleet *fleet, struct host *host)
{
	unsigned int measured = 0, traced = 0;
	struct member *member;
	struct tracing *self;

	for_each_member(member, fleet) {
		measured += member_is_measured(member);
		traced += has_gaps(member);
	}
	if (!traced) {
		warning_add(
			fleet->warnings, "no_trace",
			REPEAT_NO_TRACE
			"no measured job runs in a guest that chaselab boots");
		return NULL;
	}
	if (!fleet->kvm) {
		lab_fail(
			&fleet->error,
			"--trace needs KVM, and these guests would be emulated: use --nested");
		return NULL;
	}
	if (traced < measured)
		warning_add(
			fleet->warnings, "partly_traced",
			"the causes are of %u of %u measured guests: the others have no job, or were not booted by chaselab",
			traced, measured);
	fleet->phase = "preparing to trace";
	self = g_new0(struct tracing, 1);
	self->fleet = fleet;
	self->followers = g_new0(struct gap_follower, fleet->count);
	if (session_open(&self->session, host, &fleet->error))
		return self;
	tracing_free(self, NULL);
	return NULL;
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

bool tracing_follow(struct tracing *self, struct member *member, GError **error)
{
	return !self || tracer_place(self->tracer, member->index,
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

bool tracing_start(struct tracing *self)
{
	g_autofree struct traced_guest *guests = NULL;
	struct member *member;
	struct fleet *fleet;

	if (!self)
		return true;
	fleet = self->fleet;
	if (!fleet_run(fleet, has_gaps, ARGV("chasectl", "stats", "--json"),
		       loop_after(fleet->grace_ns)))
		return false;
	guests = g_new0(struct traced_guest, fleet->count);
	for_each_member(member, fleet)
		if (member_is_booted(member))
			guests[member->index] = (struct traced_guest){
				.count = member->settings->vcpus,
				.measured = has_gaps(member)
			};
	self->tracer = tracer_start(&self->session, guests, fleet->count,
				    limits_cpus(fleet->settings),
				    &fleet->error);
	if (!self->tracer)
		return false;
	for_each_member(member, fleet) {
		if (member_is_booted(member) &&
		    !tracing_follow(self, member, &fleet->error))
			return false;
		if (has_gaps(member) && !follow_gaps(self, member))
			return false;
	}
	return true;
}

void tracing_tell(struct tracing *self, enum fleet_news news,
		  struct member *member)
{
	if (self)
		tracer_news(self->tracer, news, member ? member->index : 0);
}

static bool await_gaps(struct tracing *self, struct member *member,
		       u64 deadline_ns)
{
	while (!fleet_task_done(member, &self->followers[member->index].task)) {
		if (!fleet_well(self->fleet))
			return false;
		if (!loop_step(deadline_ns))
			return fleet_fail(member,
					  "hung while sending its last gaps");
	}
	return !self->fleet->failure;
}

bool tracing_stop(struct tracing *self)
{
	struct member *member;
	u64 deadline_ns;

	if (!self)
		return true;
	deadline_ns = loop_after(self->fleet->grace_ns);
	for_each_member(member, self->fleet)
		if (has_gaps(member) && !await_gaps(self, member, deadline_ns))
			return false;
	tracer_stop(self->tracer);
	return true;
}

void tracing_settle(struct tracing *self, struct member *member,
		    const struct guest_record *record)
{
	if (self && !self->fleet->failure && has_gaps(member))
		tracer_settle(self->tracer, member->index, record);
}

bool tracing_save(struct tracing *self, GError **error)
{
	return !self ||
	       tracer_save(self->tracer, repeat_writer_dir(self->fleet->writer),
			   error);
}

bool tracing_free(struct tracing *self, GError **error)
{
	bool closed;

	if (!self)
		return true;
	tracer_free(self->tracer);
	closed = session_close(&self->session, error);
	g_free(self->followers);
	g_free(self);
	return closed;
}
