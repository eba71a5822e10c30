// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A command in a guest. Its first run gives the figures. A guest that finishes
 * early runs it again, so that the slowest has competition to its end.
 */
#include <fcntl.h>
#include <unistd.h>

#include "run/fleet/metric.h"
#include "run/fleet/work.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

/* The end of each stream that the metric is looked for in. */
#define TAIL_BYTES (256UL << 10)

#define SAVED_MAX_BYTES (16UL << 20)

/* The measured run's output: saved in @fd, and the ends of its two streams. */
struct transcript {
	struct task task;
	int fd;
	size_t saved_bytes;
	GString *out;
	GString *err;
	bool running; /* @task has started, and has not been seen to end */
};

static void keep(struct member *member, GString *tail, const char *data,
		 size_t size)
{
	struct transcript *transcript = member->work;
	size_t saved = MIN(size, SAVED_MAX_BYTES - transcript->saved_bytes);
	GError *error = NULL;

	text_keep_tail(tail, data, size, TAIL_BYTES);
	transcript->saved_bytes += saved;
	if (file_write(transcript->fd, data, saved))
		return;
	lab_fail(&error, "cannot save the output of guest %u: %s",
		 member->index, g_strerror(errno));
	fleet_abort(member->fleet, error);
}

static void keep_stdout(struct task *task, const char *data, size_t size)
{
	struct member *member = task->data;
	struct transcript *transcript = member->work;

	keep(member, transcript->out, data, size);
	fleet_keep_errors(task, data, size);
}

static void keep_stderr(struct task *task, const char *data, size_t size)
{
	struct member *member = task->data;
	struct transcript *transcript = member->work;

	keep(member, transcript->err, data, size);
	fleet_keep_errors(task, data, size);
}

static bool prepare(struct fleet *fleet)
{
	struct member *member;

	for_each_worker(member, fleet, &command_work) {
		g_autofree char *path = repeat_writer_path(
			fleet->writer, member->index, "output");
		struct transcript *transcript = g_new0(struct transcript, 1);

		member->work = transcript;
		transcript->out = g_string_new(NULL);
		transcript->err = g_string_new(NULL);
		transcript->fd =
			open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
		if (transcript->fd < 0)
			return lab_fail(&fleet->error, "cannot write %s: %s",
					path, g_strerror(errno));
	}
	return true;
}

static bool start(struct member *member)
{
	struct transcript *transcript = member->work;
	bool again = member->record.measured;

	g_string_truncate(member->errors, 0);
	transcript->running = true;
	transcript->task = (struct task){
		.on_stdout = again ? NULL : keep_stdout,
		.on_stderr = again ? fleet_keep_errors : keep_stderr,
		.data = member,
	};
	return fleet_exec(member, &transcript->task,
			  ARGV(member_shell(member), "-c",
			       member->settings->command));
}

static bool start_all(struct fleet *fleet, enum role role)
{
	struct member *member;

	for_each_worker(member, fleet, &command_work)
		if (member->settings->role == role && !start(member))
			return false;
	return true;
}

static bool warm_up(struct fleet *fleet)
{
	return start_all(fleet, ROLE_LOAD);
}

static bool open_window(struct fleet *fleet)
{
	return start_all(fleet, ROLE_MEASURED);
}

static bool find_metric(const GRegex *pattern, const GString *tail,
			struct metric_reading *reading, GError **error)
{
	/* A line that lost its start could match with half of its number. */
	const char *end = memchr(tail->str, '\n', tail->len);
	size_t skip = 0;

	if (tail->len == TAIL_BYTES)
		skip = end ? (size_t)(end - tail->str) : tail->len;
	return metric_read(pattern, tail->str + skip, tail->len - skip, reading,
			   error);
}

static void keep_reading(struct guest_record *record, const char *name,
			 const struct metric_reading *found)
{
	const struct reading reading = { name,
					 found->value,
					 text_lasting(found->unit),
					 *found->heading ?
						 text_lasting(found->heading) :
						 NULL,
					 found->cut == METRIC_DOUBTFUL,
					 found->digits };

	if (!name) {
		record->reading = reading;
		return;
	}
	if (!record->readings)
		record->readings = g_array_new(FALSE, FALSE, sizeof(reading));
	g_array_append_val(record->readings, reading);
}

/* Only what the command printed could have given the metric a direction. */
static bool check_direction(struct member *member, const char *name,
			    const char *unit)
{
	g_autofree char *key = g_strjoin(".", "better", name, NULL);
	const struct member *other;
	unsigned int guests = 0;
	GError *error = NULL;

	for_each_member(other, member->fleet)
		guests += other->settings == member->settings;
	if (guests == 1 || !member_is_measured(member) ||
	    settings_value(member->settings, key) || unit_direction(unit))
		return true;
	lab_fail(
		&error,
		"the metric%s%s was printed with no unit of time or of rate: set %s = higher to add it up over its %u guests, or %s = lower to average it",
		name ? " " : "", name ?: "", key, guests, key);
	return fleet_abort(member->fleet, error);
}

static bool take_metric(struct member *member,
			const struct named_metric *metric)
{
	const GRegex *pattern = metric->pattern;
	const struct transcript *transcript = member->work;
	g_autoptr(GError) in_out = NULL, in_err = NULL;
	struct metric_reading reading;

	if (!find_metric(pattern, transcript->out, &reading, &in_out)) {
		bool matched = reading.matched;

		if (!find_metric(pattern, transcript->err, &reading, &in_err))
			return fleet_fail(member, "gave no metric%s%s: %s",
					  metric->name ? " " : "",
					  metric->name ?: "",
					  (matched ? in_out : in_err)->message);
	}
	keep_reading(&member->record, metric->name, &reading);
	if (reading.cut == METRIC_EXTENDED)
		warning_add(
			member->fleet->warnings, "partial_number",
			"the metric %s takes only part of a number, and the whole was read; widen its parentheses",
			g_regex_get_pattern(pattern));
	return check_direction(member, metric->name, reading.unit);
}

static void take_result(struct member *member, const struct task *task)
{
	struct guest_record *record = &member->record;
	const struct named_metric *metric;

	record->seconds = (double)task->elapsed_ns / 1e9;
	record->method = COMMAND_METHOD;
	record->reading =
		(struct reading){ .value = record->seconds, .unit = "" };
	for_each_element(metric, member->settings->metrics)
		if (!take_metric(member, metric))
			return;
	record->measured = true;
}

/* Its measured run stands. To try again at once would be another load. */
static void drop_load(struct member *member)
{
	struct transcript *transcript = member->work;
	g_autofree char *errors =
		text_printable(member->errors->str, member->errors->len);

	warning_add(
		member->fleet->warnings, "load_dropped",
		"the load dropped for the guests that were still measured: an unmeasured rerun of the command failed with status %d%s%.200s",
		transcript->task.status, *errors ? ": " : "", errors);
}

static bool serve(struct member *member)
{
	struct transcript *transcript = member->work;
	const struct task *task = &transcript->task;
	struct fleet *fleet = member->fleet;

	if (!transcript->running || !task->done || fleet->failure)
		return member->record.measured;
	transcript->running = false;
	if (member->record.measured && task->status &&
	    member_is_measured(member)) {
		drop_load(member);
		return true;
	}
	if (fleet_task_done(member, task) && !fleet->failure &&
	    !member->record.measured)
		take_result(member, task);
	if (!fleet->failure && work_has_rival(member))
		start(member);
	return member->record.measured;
}

/* The guests are told to start one after another, within some milliseconds. */
static bool collect(struct fleet *fleet)
{
	struct member *member;

	for_each_worker(member, fleet, &command_work) {
		if (!member->record.measured || member->record.seconds >= 1)
			continue;
		if (!member_is_measured(member))
			warning_add(
				fleet->warnings, "short_load",
				"the command of the load %s took under a second, and the load drops whenever it starts again: let it run for longer",
				member->settings->name);
		else if (work_has_rival(member))
			warning_add(
				fleet->warnings, "short_command",
				"the command took under a second, which is too short for the guests to compete throughout: give it more work");
	}
	return true;
}

static void release(struct member *member)
{
	struct transcript *transcript = member->work;

	close_and_clear(&transcript->fd);
	g_string_free(transcript->out, TRUE);
	g_string_free(transcript->err, TRUE);
	g_free(transcript);
}

const struct work command_work = {
	.prepare = prepare,
	.warm_up = warm_up,
	.open = open_window,
	.serve = serve,
	.collect = collect,
	.release = release,
};
