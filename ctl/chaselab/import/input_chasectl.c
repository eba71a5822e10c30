// SPDX-License-Identifier: GPL-2.0-or-later
/* What chasectl prints of a run. Each run is one repeat, however many intervals it had. */
#include <math.h>

#include "analysis/facts.h"
#include "analysis/figures.h"
#include "import/input.h"
#include "import/records.h"
#include "analysis/sources.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/text.h"

/* Repeats of one arm are of one job. */
static bool check_jobs(struct group *group, json_object *stats, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	g_autoptr(json_object) digest = NULL;
	const char *const *key;
	size_t i;

	for (i = 0; i < json_count(stats, "jobs"); i++)
		for (key = ARGV("workload", "knobs"); *key; key++)
			g_checksum_update(
				sum,
				(const guchar *)json_object_to_json_string(
					json_get(json_at(stats, "jobs", i),
						 *key)),
				-1);
	digest = json_object_new_string(g_checksum_get_string(sum));
	facts_add(group->facts, "jobs_digest", digest);
	return facts_count(group->facts, "jobs_digest") == 1 ||
	       lab_fail(
		       error,
		       "this run had other jobs or knobs than the first: give each its own file");
}

/* "chasectl stats" prints the same run for as long as no other starts. */
static void check_copy(const struct input *input, json_object *stats)
{
	char *digest = g_compute_checksum_for_string(
		G_CHECKSUM_MD5, json_object_to_json_string(stats), -1);

	if (!g_hash_table_add(input->history->runs, digest))
		dataset_warn(
			input->dataset, "copied_repeat",
			"%s has a run that was read before, and both are counted",
			input->path);
}

bool input_chasectl(const struct input *input, json_object *stats,
		    GError **error)
{
	const char *state = json_get_text(stats, "state", "unknown");
	g_autoptr(json_object) warnings = warnings_load(stats);
	g_autoptr(GArray) figures = figures_of_stats(stats);
	g_autoptr(json_object) guest = json_object_new_object();
	const struct figure_value *figure;
	struct group *group;
	struct row *row;
	size_t i;

	if (!figures || !g_strv_contains(ARGV("done", "stopped"), state))
		return lab_fail(
			error,
			"this run has no result to compare: its state is '%.20s'",
			state);
	group = input_place(input, "default", NULL, &row, error);
	if (!group || !check_jobs(group, stats, error))
		return false;
	for_each_element(figure, figures)
		if (!row_add_value(row, group, &figure->metric, figure->value,
				   (struct origin){ group->good, 0 }, error))
			return false;
	check_copy(input, stats);
	json_set_ref(guest, "stats", stats);
	group_note_guest(input->dataset, group, guest);
	input_count(input, group, json_get_bool(stats, "environment.emulated"));
	for (i = 0; i < json_count(warnings, ""); i++)
		if (!warning_is(json_at(warnings, "", i), "emulated"))
			dataset_pass_warning(input->dataset,
					     json_at(warnings, "", i), "");
	return true;
}

/* A name such as "wait_ns.p99" is a path. */
static void set_field(json_object *object, const char *name, const char *text)
{
	g_autofree char *head = g_strndup(name, strcspn(name, "."));
	const char *rest = name + strlen(head);
	char *end;
	double number = g_ascii_strtod(text, &end);

	if (*rest)
		object = json_get_object(object, head) ?:
				 json_add_object(object, head);
	if (!*text)
		return;
	if (*end)
		json_set_text(object, *rest ? rest + 1 : name, text);
	else
		json_set_number(object, *rest ? rest + 1 : name, number);
}

/* Makes a row look like a job of the JSON. It does not tell which CPUs the threads had. */
static void add_job(json_object *stats, char **names, const GPtrArray *fields)
{
	json_object *job = json_append_object(json_get(stats, "jobs")),
		    *threads;
	g_autofree char *locks = NULL;
	unsigned int i, count;

	for (i = 0; names[i] && i < fields->len; i++)
		if (!g_str_has_prefix(names[i], "steal_ns"))
			set_field(job, names[i], fields->pdata[i]);
	json_set_ref(stats, "state", json_get(job, "state"));
	json_set_ref(stats, "elapsed_ns", json_get(job, "elapsed_ns"));
	json_set_bool(json_add_object(stats, "environment"), "emulated",
		      !strcmp(json_get_text(job, "emulated", ""), "true"));
	count = (unsigned int)fmin(fmax(json_get_number(job, "threads"), 0),
				   KCHASE_MAX_THREADS);
	for (threads = json_add_array(job, "threads"); count; count--)
		json_object_array_add(threads, NULL);
	locks = text_first_match(json_get_text(job, "knobs", NULL),
				 "\\blocks=(\\d+)");
	if (locks) {
		g_autoptr(json_object) all =
			json_object_get(json_get(job, "knobs"));
		json_object *knobs = json_add_object(job, "knobs");

		json_set_ref(knobs, "all", all);
		json_set_u64(knobs, "locks", g_ascii_strtoull(locks, NULL, 10));
	}
}

static bool flush(const struct input *input, json_object *stats,
		  unsigned int line, GError **error)
{
	bool ok = !json_count(stats, "jobs") ||
		  input_chasectl(input, stats, error);

	if (!ok)
		g_prefix_error(error, "%s:%u: ", input->path, line);
	json_add_array(stats, "jobs");
	return ok;
}

/* A run ends at the next header, or where the run's id changes. */
bool input_chasectl_csv(const struct input *input, const char *text,
			GError **error)
{
	g_autoptr(GPtrArray) fields = argv_new();
	struct cursor cursor = { .at = text,
				 .separator = ',',
				 .fields = fields };
	g_autoptr(json_object) stats = json_object_new_object();
	g_autofree char *id = NULL;
	g_auto(GStrv) names = NULL;
	unsigned int line = 1, cells = 0;

	while (next_record(&cursor, false)) {
		if (!fields->len)
			continue;
		if (g_strcmp0(id, fields->pdata[0]) != 0 &&
		    !flush(input, stats, line, error))
			return false;
		g_free(id);
		id = g_strdup(fields->pdata[0]);
		line = cursor.record_line;
		if (!names || !strcmp(id, "run_id")) {
			g_strfreev(names);
			names = g_strdupv((char **)STRV(fields));
			cells = cursor.cells;
			continue;
		}
		if (cursor.cells != cells)
			return lab_fail_at(
				error, input->path, line,
				"this row has %u fields and its header %u: it was cut short, or changed",
				cursor.cells, cells);
		add_job(stats, names, fields);
	}
	return flush(input, stats, line, error) &&
	       (input->dataset->good ||
		lab_fail_at(error, input->path, line,
			    "no rows below the header"));
}
