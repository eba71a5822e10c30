// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A command in every guest. Its first run is measured. A guest that finishes
 * early runs it again, so that the slowest has competition to its end.
 */
#include <fcntl.h>
#include <unistd.h>

#include "fleet/metric.h"
#include "fleet/work.h"
#include "util/argv.h"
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
	int fd;
	size_t saved_bytes;
	GString *out;
	GString *err;
	bool idle; /* a rerun has failed, and there will be no more */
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

	kchase_for_each_member(member, fleet) {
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
	bool again = member->record.measured;

	g_string_truncate(member->errors, 0);
	member->task = (struct task){
		.on_stdout = again ? NULL : keep_stdout,
		.on_stderr = again ? fleet_keep_errors : keep_stderr,
		.data = member,
	};
	return fleet_exec(member, &member->task,
			  ARGV(GUEST_SHELL, "-c",
			       member->fleet->settings->command));
}

static bool begin(struct fleet *fleet)
{
	fleet->phase = "running the command";
	return true;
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

static bool take_metric(struct member *member, const GRegex *pattern)
{
	const struct transcript *transcript = member->work;
	g_autoptr(GError) in_out = NULL, in_err = NULL;
	struct metric_reading reading;

	if (!find_metric(pattern, transcript->out, &reading, &in_out)) {
		bool matched = reading.matched;

		if (!find_metric(pattern, transcript->err, &reading, &in_err))
			return fleet_fail(member, "gave no metric: %s",
					  (matched ? in_out : in_err)->message);
	}
	member->record.value = reading.value;
	g_strlcpy(member->record.unit, reading.unit,
		  sizeof(member->record.unit));
	if (reading.cut != METRIC_WHOLE)
		warning_add(
			member->fleet->warnings, "partial_number",
			reading.cut == METRIC_EXTENDED ?
				"the metric %s takes only part of a number, and the whole was read; widen its parentheses" :
				"the metric %s may take only part of a number, and that part was read; widen its parentheses, or spell out the number beside them",
			g_regex_get_pattern(pattern));
	return true;
}

static void take_result(struct member *member)
{
	const GRegex *pattern = member->fleet->settings->metric;
	struct guest_record *record = &member->record;

	record->seconds = (double)member->task.elapsed_ns / 1e9;
	record->value = record->seconds;
	record->measured = !pattern || take_metric(member, pattern);
}

/* Its measured run stands. To try again at once would be another load. */
static void drop_load(struct member *member)
{
	struct transcript *transcript = member->work;
	g_autofree char *errors =
		text_printable(member->errors->str, member->errors->len);

	transcript->idle = true;
	warning_add(
		member->fleet->warnings, "load_dropped",
		"the load dropped for the guests that were still measured: an unmeasured rerun of the command failed with status %d%s%.200s",
		member->task.status, *errors ? ": " : "", errors);
}

static bool is_measured(struct member *member)
{
	const struct transcript *transcript = member->work;
	const struct task *task = &member->task;
	struct fleet *fleet = member->fleet;

	if (!task->done || fleet->failure || transcript->idle)
		return member->record.measured;
	if (member->record.measured && task->status) {
		drop_load(member);
		return true;
	}
	if (!member->record.measured && fleet_task_done(member, task) &&
	    !fleet->failure)
		take_result(member);
	if (member->record.measured && fleet->count > 1)
		start(member);
	return member->record.measured;
}

static bool measure(struct fleet *fleet)
{
	struct member *member;

	kchase_for_each_member(member, fleet)
		if (!start(member))
			return false;
	return fleet_wait(
		fleet, is_measured,
		loop_after(COMMAND_DURATIONS * fleet->settings->duration_ns +
			   fleet->grace_ns));
}

/* The guests are told to start one after another, within some milliseconds. */
static bool collect(struct fleet *fleet)
{
	const struct member *member;

	kchase_for_each_member(member, fleet)
		if (fleet->count > 1 && member->record.seconds < 1)
			warning_add(
				fleet->warnings, "short_command",
				"the command took under a second, which is too short for the guests to compete throughout: give it more work");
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
	.begin = begin,
	.measure = measure,
	.collect = collect,
	.release = release,
};
