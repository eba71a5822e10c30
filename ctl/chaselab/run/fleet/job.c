// SPDX-License-Identifier: GPL-2.0-or-later
/* A job of the module's in a guest, driven through chasectl. */
#include <kchase/units.h>

#include "experiment/defaults.h"
#include "run/fleet/parse.h"
#include "run/fleet/placement.h"
#include "run/fleet/work.h"
#include "run/host/describe.h"
#include "lib/human.h"
#include "util/argv.h"
#include "util/lines.h"
#include "util/loop.h"

/* Set-up touches all of an arena, and the host may have to swap for it. */
#define SETUP_S		120
#define SETUP_S_PER_GIB 60

/* Streams one guest's samples into the results. */
struct follower {
	struct member *member;
	struct task task;
	struct line_splitter lines;
	struct sample_stream stream;
};

/* Beside commands alone, a load goes on until it is stopped. */
static bool has_end(const struct settings *cell, const struct settings *group)
{
	return group->role == ROLE_MEASURED || settings_timed(cell);
}

GPtrArray *job_start_command(const struct settings *cell,
			     const struct settings *group, u64 seed,
			     json_object *defaults)
{
	GPtrArray *argv = argv_new();
	/* Kernel threads inherit no affinity. */
	bool confined = group->on == ON_HOST && CPU_COUNT(&group->host_cpus);
	char text[KCHASE_UNIT_LEN];
	cpu_set_t pool;

	placement_pool(group, &pool);
	argv_extend(argv, settings_survey(group) ? ARGV("chasectl") :
						   ARGV("chasectl", "start"));
	defaults_add_job(argv, group, defaults, confined ? &pool : NULL);
	if (settings_survey(group)) {
		argv_add(argv, "--json");
		return argv;
	}
	argv_add(argv, "--paused");
	if (has_end(cell, group))
		argv_extend(argv,
			    ARGV("--linger", "--duration",
				 kchase_format_time(text, cell->duration_ns)));
	argv_extend(argv, ARGV("--warmup",
			       kchase_format_time(text, cell->warmup_ns)));
	argv_extend(argv, ARGV("--interval",
			       kchase_format_time(text, cell->interval_ns),
			       "--seed"));
	argv_add(argv, "%llu", (unsigned long long)seed);
	return argv;
}

static bool has_job(struct member *member)
{
	return member->kind == &job_work;
}

static void take_line(const char *line, size_t size, bool whole, void *data)
{
	struct follower *follower = data;
	struct member *member = follower->member;
	struct guest_sample sample = { .guest = member->index };
	GError *error = NULL;
	const char *fault;

	if (member->fleet->failure || member->fleet->error)
		return;
	fault = whole ? parse_sample(&follower->stream, line, size, &sample) :
			"an overlong sample";
	if (fault)
		fleet_fail(member, "sent %s", fault);
	else if (!repeat_writer_sample(member->fleet->writer, &sample, &error))
		fleet_abort(member->fleet, error);
}

static void take_samples(struct task *task, const char *data, size_t size)
{
	struct member *member = task->data;
	struct follower *follower = member->work;

	lines_feed(&follower->lines, data, size, take_line, follower);
}

static bool follow(struct member *member)
{
	const struct settings *settings = member->fleet->settings;
	struct follower *follower = g_new0(struct follower, 1);

	member->work = follower;
	follower->member = member;
	follower->stream.intervals =
		has_end(settings, member->settings) ?
			(settings->duration_ns - 1) / settings->interval_ns +
				1 :
			U32_MAX;
	follower->task = (struct task){ .on_stdout = take_samples,
					.on_stderr = fleet_keep_errors,
					.data = member };
	return fleet_exec(member, &follower->task,
			  ARGV("chasectl", "samples", "--follow", "--json"));
}

static bool is_set_up(struct member *member)
{
	if (!has_job(member) || member->work)
		return true;
	if (!fleet_task_done(member, &member->task) || member->task.status)
		return false;
	/* Only a run that we have started is ours to stop. */
	if (!member_is_booted(member))
		machine_at_exit(member->machine, "chasectl stop");
	return follow(member);
}

static bool prepare(struct fleet *fleet)
{
	struct member *member;
	u64 mib = 0;

	for_each_worker(member, fleet, &job_work) {
		g_autoptr(GPtrArray) argv =
			job_start_command(fleet->settings, member->settings,
					  (u64)fleet->seed + member->index,
					  fleet->trial->defaults);

		mib += (member->settings->memory_bytes ?:
				describe_memory_bytes()) >>
		       20;
		if (!fleet_start(member, STRV(argv)))
			return false;
	}
	return fleet_wait(
		fleet, is_set_up,
		loop_after(SECONDS(SETUP_S + SETUP_S_PER_GIB * (mib >> 10)) +
			   fleet->grace_ns));
}

static bool window_closed(struct member *member)
{
	struct follower *follower = member->work;

	return !has_job(member) || fleet_task_done(member, &follower->task);
}

static bool has_load_job(struct member *member)
{
	return has_job(member) && !member_is_measured(member);
}

static bool has_measured_job(struct member *member)
{
	return has_job(member) && member_is_measured(member);
}

/* Loads go first, as a limit may slow them. The host's window is the last guest's. */
static bool warm_up(struct fleet *fleet)
{
	return fleet_run(fleet, has_load_job, ARGV("chasectl", "go"),
			 loop_after(fleet->grace_ns)) &&
	       fleet_run(fleet, has_measured_job, ARGV("chasectl", "go"),
			 loop_after(fleet->grace_ns));
}

static json_object *read_stats(const struct member *member, GError **error)
{
	return parse_stats(member->output->str, member->output->len,
			   member->settings->role == ROLE_LOAD, error);
}

/*
 * Returns the start of the guest's window on the host's clock, or 0. Counts it
 * in @gappy if its samples do not add up to its totals.
 */
static s64 check_stats(struct member *member, unsigned int *gappy)
{
	const struct follower *follower = member->work;
	g_autoptr(GError) cause = NULL;
	g_autoptr(json_object) stats = read_stats(member, &cause);
	u64 start_ns = json_get_u64(stats, "window_start_ns", 0);

	if (!stats) {
		fleet_fail(member, "gave no usable statistics: %s",
			   cause->message);
		return 0;
	}
	if (has_end(member->fleet->settings, member->settings) &&
	    parse_stats_ops(stats) != follower->stream.ops)
		(*gappy)++;
	return (s64)MIN(start_ns, FLEET_CLOCK_MAX_NS) +
	       member->record.clock_offset_ns;
}

static void check_all_stats(struct fleet *fleet)
{
	s64 first_ns = G_MAXINT64, last_ns = G_MININT64;
	const struct settings *settings = fleet->settings;
	struct member *member;
	unsigned int gappy = 0;
	double spread_ns;

	for_each_worker(member, fleet, &job_work) {
		s64 start_ns = check_stats(member, &gappy);

		if (!member_is_measured(member))
			continue;
		first_ns = MIN(first_ns, start_ns);
		last_ns = MAX(last_ns, start_ns);
	}
	if (gappy)
		warning_add(
			fleet->warnings, "lost_samples",
			"%u of %u guests lost samples: the totals are exact, and the timeline is not",
			gappy, fleet->count);
	/* A guest that started early had less competition for a while. */
	spread_ns = (double)last_ns - (double)first_ns;
	if (!fleet->failure &&
	    spread_ns > (double)settings->warmup_ns +
				(double)settings->duration_ns / 100)
		warning_add_sized(
			fleet->warnings, "late_start",
			spread_ns - (double)settings->warmup_ns,
			"the guests started further apart than the warm-up of %s: raise warmup",
			human_time((double)settings->warmup_ns).text);
}

static bool collect(struct fleet *fleet)
{
	if (!work_next(fleet, fleet->members, &job_work))
		return true;
	if (!fleet_run(fleet, has_job, ARGV("chasectl", "stop"),
		       loop_after(fleet->grace_ns)) ||
	    !fleet_wait(fleet, window_closed, loop_after(fleet->grace_ns)) ||
	    !fleet_run(fleet, has_job, ARGV("chasectl", "stats", "--json"),
		       loop_after(fleet->grace_ns)))
		return false;
	check_all_stats(fleet);
	return !fleet->failure;
}

static json_object *stats_of(const struct member *member)
{
	return read_stats(member, NULL);
}

static void release(struct member *member)
{
	g_free(member->work);
}

const struct work job_work = {
	.prepare = prepare,
	.warm_up = warm_up,
	.serve = window_closed,
	.collect = collect,
	.stats = stats_of,
	.release = release,
};
