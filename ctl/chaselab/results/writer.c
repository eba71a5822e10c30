// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/directory.h"
#include "results/index.h"
#include "results/series.h"
#include "results/warning.h"
#include "results/writer.h"
#include "util/error.h"

struct repeat_writer {
	struct trial trial;
	char *final;
	char *partial;
	char *started;
	struct series *samples;
	struct series *host;
};

char *repeat_directory(const char *dir, const struct trial *trial)
{
	return g_strdup_printf("%s/" RESULTS_REPEATS "/" REPEAT_DIRECTORY, dir,
			       trial->cell->case_index, trial->cell->arm_index,
			       trial->round);
}

bool repeat_is_saved(const char *dir, const struct trial *trial)
{
	g_autofree char *directory = repeat_directory(dir, trial);

	return g_file_test(directory, G_FILE_TEST_EXISTS);
}

struct repeat_writer *
repeat_writer_open(const char *dir, const struct trial *trial, GError **error)
{
	struct repeat_writer *repeat = g_new0(struct repeat_writer, 1);

	repeat->trial = *trial;
	repeat->final = repeat_directory(dir, trial);
	repeat->partial = g_strconcat(repeat->final, RESULTS_PARTIAL, NULL);
	repeat->started = results_timestamp();

	if (repeat_is_saved(dir, trial))
		lab_fail(error, "%s is already finished", repeat->final);
	else if (directory_begin(repeat->partial, error))
		repeat->samples = series_create(&series_of_guests,
						repeat->partial, error);
	if (repeat->samples)
		repeat->host =
			series_create(&series_of_host, repeat->partial, error);
	if (repeat->host)
		return repeat;
	repeat_writer_free(repeat);
	return NULL;
}

void repeat_writer_free(struct repeat_writer *repeat)
{
	if (!repeat)
		return;
	series_close(repeat->samples);
	series_close(repeat->host);
	g_free(repeat->started);
	g_free(repeat->partial);
	g_free(repeat->final);
	g_free(repeat);
}

char *repeat_writer_path(const struct repeat_writer *repeat, unsigned int guest,
			 const char *kind)
{
	return g_strdup_printf("%s/guest%u.%s", repeat->partial, guest, kind);
}

const char *repeat_writer_dir(const struct repeat_writer *repeat)
{
	return repeat->partial;
}

bool repeat_writer_sample(struct repeat_writer *repeat,
			  const struct guest_sample *sample, GError **error)
{
	return series_write(repeat->samples, sample, error);
}

bool repeat_writer_host(struct repeat_writer *repeat,
			const struct host_sample *sample, GError **error)
{
	return series_write(repeat->host, sample, error);
}

static bool save(const struct repeat_writer *repeat, const char *name,
		 json_object *value, GError **error)
{
	g_autofree char *path = g_build_filename(repeat->partial, name, NULL);

	return json_save(path, value, error);
}

/* Adds an object if there is something to put in it, and else null. */
static json_object *add_part(json_object *root, const char *key, bool known)
{
	if (known)
		return json_add_object(root, key);
	json_set_ref(root, key, NULL);
	return NULL;
}

bool repeat_writer_guest(struct repeat_writer *repeat, unsigned int guest,
			 const struct guest_record *record, GError **error)
{
	g_autofree char *name = g_strdup_printf(REPEAT_GUEST, guest);
	g_autoptr(json_object) root = json_object_get(record->machine) ?:
					      json_object_new_object();
	json_object *part;

	json_set_text(root, "group", record->group);
	json_set_text(root, "role", record->load ? "load" : "measured");
	json_set_text(root, "on", record->on_host ? "host" : "guest");
	json_set_text(root, "kernel", record->kernel);
	json_set_text(root, "kernel_digest", record->kernel_digest);
	json_set_text(root, "command_digest", record->command_digest);
	json_set_u64(root, "boot_retries", record->boot_retries);
	part = add_part(root, "clock", record->clock_known);
	if (part) {
		json_set_s64(part, "offset_ns", record->clock_offset_ns);
		json_set_u64(part, "error_ns", record->clock_error_ns);
		json_set_s64(part, "lost_ns", record->clock_lost_ns);
		json_set_u64(part, "paused_ns", record->paused_ns);
		json_set_s64(part, "stood_ns", record->clock_stood_ns);
		json_set_ref(part, "stops", record->stops);
	}
	part = add_part(root, "command", record->measured);
	if (part) {
		json_set_number(part, "value", record->value);
		json_set_text(part, "unit", record->unit);
		json_set_number(part, "seconds", record->seconds);
		json_set_ref(part, "metrics", record->metrics);
	}
	json_set_ref(root, "counters", record->counters);
	json_set_ref(root, "stats", record->stats);
	return save(repeat, name, root, error);
}

bool repeat_writer_profile(struct repeat_writer *repeat, json_object *profile,
			   GError **error)
{
	return save(repeat, REPEAT_PROFILE, profile, error);
}

bool repeat_writer_finish(struct repeat_writer *repeat,
			  const struct repeat_outcome *outcome, GError **error)
{
	g_autoptr(json_object) root = json_object_new_object();
	g_autofree char *ended = results_timestamp();
	json_object *window;

	json_set_text(root, "case", repeat->trial.cell->case_name);
	json_set_text(root, "arm", repeat->trial.cell->arm_name);
	json_set_u64(root, "repeat", repeat->trial.round);
	json_set_u64(root, "order", repeat->trial.order);
	json_set_u64(root, "seed", repeat->trial.seed);
	json_set_text(root, "status", outcome->failure ? "failed" : "ok");
	json_set_text(root, "cause", outcome->failure);
	json_set_text(root, "started", repeat->started);
	json_set_text(root, "ended", ended);
	json_set_u64(root, "guests", outcome->guests);
	json_set_bool(root, "emulated", outcome->emulated);
	json_set_bool(root, "nested", outcome->nested);
	json_set_bool(root, "remote", outcome->remote);
	json_set_bool(root, "instruction_clock", outcome->instruction_clock);
	json_set_bool(root, "profiled", outcome->profiled);
	json_set_bool(root, "traced", outcome->traced);
	window = add_part(root, "window", outcome->window_start_ns != 0);
	if (window) {
		json_set_u64(window, "start_ns", outcome->window_start_ns);
		json_set_u64(window, "end_ns", outcome->window_end_ns);
	}
	json_set_ref(root, "host", outcome->host);
	json_set_ref(root, "pool", outcome->pool);
	json_set_ref(root, "counters", outcome->counters);
	json_set_ref(root, "events", outcome->events);
	json_set_text(root, "network", outcome->network);
	warnings_save(root, outcome->warnings);

	return series_flush(repeat->samples, error) &&
	       series_flush(repeat->host, error) &&
	       (!outcome->ledger ||
		save(repeat, REPEAT_COUNTERS, outcome->ledger, error)) &&
	       save(repeat, REPEAT_RECORD, root, error) &&
	       directory_commit(repeat->partial, repeat->final, error);
}
