// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A command in every guest. Its first run is measured. A guest that finishes
 * early runs it again, so that the slowest has competition to its end.
 */
#include <fcntl.h>
#include <unistd.h>

#include "fleet/parse.h"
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
			  ARGV("/bin/sh", "-c",
			       member->fleet->settings->command));
}

static bool begin(struct fleet *fleet)
{
	fleet->phase = "running the command";
	return true;
}

static bool find_metric(const GRegex *pattern, const GString *tail,
			double *value, GError **error)
{
	/* A line that lost its start could match with half of its number. */
	const char *end = memchr(tail->str, '\n', tail->len);
	size_t skip = 0;

	if (tail->len == TAIL_BYTES)
		skip = end ? (size_t)(end - tail->str) : tail->len;
	return parse_metric(pattern, tail->str + skip, tail->len - skip, value,
			    error);
}

static void take_result(struct member *member)
{
	const GRegex *pattern = member->fleet->settings->metric;
	const struct transcript *transcript = member->work;
	struct guest_record *record = &member->record;
	g_autoptr(GError) cause = NULL;

	record->seconds = (double)member->task.elapsed_ns / 1e9;
	record->value = record->seconds;
	record->measured =
		!pattern ||
		find_metric(pattern, transcript->out, &record->value, &cause) ||
		find_metric(pattern, transcript->err, &record->value, NULL);
	if (!record->measured)
		fleet_fail(member, "gave no metric: %s", cause->message);
}

static bool is_measured(struct member *member)
{
	if (fleet_task_done(member, &member->task) && !member->fleet->failure) {
		if (!member->record.measured)
			take_result(member);
		if (member->fleet->count > 1)
			start(member);
	}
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
