// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "chasectl/output/json.h"
#include "chasectl/output/terminal.h"
#include "lib/status.h"

/* To json-c a NULL is JSON's null, so a failed allocation would be a wrong value. */
static void check(bool ok)
{
	if (!ok)
		errx(STATUS_FAILED, "out of memory");
}

struct json_object *json_add(struct json_object *object, const char *name,
			     struct json_object *value)
{
	check(value && !json_object_object_add(object, name, value));
	return value;
}

struct json_object *json_append(struct json_object *array,
				struct json_object *value)
{
	check(value && !json_object_array_add(array, value));
	return value;
}

struct json_object *json_add_object(struct json_object *object,
				    const char *name)
{
	return json_add(object, name, json_object_new_object());
}

struct json_object *json_add_array(struct json_object *object, const char *name)
{
	return json_add(object, name, json_object_new_array());
}

struct json_object *json_add_element(struct json_object *array)
{
	return json_append(array, json_object_new_object());
}

void json_add_text(struct json_object *object, const char *name,
		   const char *text)
{
	json_add(object, name, json_object_new_string(text));
}

void json_add_null(struct json_object *object, const char *name)
{
	check(!json_object_object_add(object, name, NULL));
}

void json_add_u64(struct json_object *object, const char *name, u64 value)
{
	if (value == KCHASE_NONE)
		json_add_null(object, name);
	else
		json_add(object, name, json_object_new_uint64(value));
}

void json_add_number(struct json_object *object, const char *name, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.9g", value);
	if (isfinite(value))
		json_add(object, name, json_object_new_double_s(value, text));
	else
		json_add_null(object, name);
}

struct json_object *json_document(void)
{
	struct json_object *object = json_object_new_object();

	check(object);
	json_add_u64(object, "schema", JSON_SCHEMA);
	return object;
}

/* For "a.b" returns the object a, and leaves b in @name. */
static struct json_object *parent_of(struct json_object *object,
				     const char **name)
{
	const char *dot = strchr(*name, '.');
	struct json_object *parent;
	char first[32];

	if (!dot)
		return object;
	snprintf(first, sizeof(first), "%.*s", (int)(dot - *name), *name);
	*name = dot + 1;
	if (json_object_object_get_ex(object, first, &parent))
		return parent;
	return json_add_object(object, first);
}

static void add_field(struct json_object *object,
		      const struct kchase_field *field, const void *data)
{
	char buf[KCHASE_FIELD_LEN];
	const char *text = kchase_field_text(buf, field, data),
		   *name = field->name;
	const u64 *number = kchase_field_at(field, data);

	object = parent_of(object, &name);
	if (!text)
		json_add_null(object, name);
	else if (field->type == KCHASE_FIELD_U64)
		json_add_u64(object, name, *number);
	else if (field->type == KCHASE_FIELD_BOOL)
		json_add(object, name, json_object_new_boolean(*number != 0));
	else if (field->type == KCHASE_FIELD_TEXT ||
		 field->type == KCHASE_FIELD_STATE)
		json_add_text(object, name, text);
	else
		json_add(object, name,
			 json_object_new_double_s(strtod(text, NULL), text));
}

void json_add_record(struct json_object *object,
		     const struct kchase_record *record, const void *data)
{
	const struct kchase_field *field;

	for (field = record->fields; field->name; field++)
		add_field(object, field, data);
}

void json_add_knob(struct json_object *object, const char *name,
		   const struct kchase_settings *settings,
		   const struct kchase_knob *knob)
{
	u64 value = settings->value[knob->id];
	char buf[KCHASE_LIST_LEN];

	if (value != KCHASE_NONE && kchase_knob_is_text(knob))
		json_add_text(object, name,
			      kchase_knob_text(buf, settings, knob));
	else if (knob->type == KCHASE_KNOB_BOOL)
		json_add(object, name, json_object_new_boolean(value != 0));
	else
		json_add_u64(object, name, value);
}

void json_add_settings(struct json_object *object,
		       const struct kchase_settings *settings)
{
	const struct kchase_knob *knob;

	kchase_for_each_knob(knob, settings->schema)
		json_add_knob(object, knob->name, settings, knob);
}

static void add_table(struct json_object *array,
		      const struct kchase_job_result *job, unsigned int table)
{
	u32 i;

	for (i = 0; i < job->tables[table].count; i++) {
		struct json_object *row = json_add_element(array);

		json_add_record(row, &kchase_table_records[table],
				kchase_table_row(job, table, i));
		json_object_object_del(row, "job");
	}
}

/* The pairs' means again, as a square in the order of the job's threads. */
static void add_matrix(struct json_object *object,
		       const struct kchase_job_result *job)
{
	struct json_object *threads = json_object_object_get(object, "threads");
	struct json_object *pairs = json_add_array(object, "pairs");
	struct json_object *matrix = json_add_object(object, "matrix");
	struct json_object *cpus = json_add_array(matrix, "cpus");
	struct json_object *rows = json_add_array(matrix, "ns");
	u32 count = job->tables[KCHASE_THREADS].count, a, b;

	add_table(pairs, job, KCHASE_PAIRS);
	for (a = 0; a < count; a++) {
		struct json_object *row =
			json_append(rows, json_object_new_array());

		check(!json_object_array_add(
			cpus, json_object_get(json_object_object_get(
				      json_object_array_get_idx(threads, a),
				      "cpu"))));
		for (b = 0; b < count; b++) {
			struct json_object *ns = NULL, *pair = NULL;

			if (a != b)
				pair = json_object_array_get_idx(
					pairs, kchase_pair_index(a, b, count));
			json_object_object_get_ex(pair, "mean_ns", &ns);
			check(!json_object_array_add(row, json_object_get(ns)));
		}
	}
}

static void add_job(struct json_object *object,
		    const struct kchase_settings *knobs,
		    const struct kchase_job_result *job)
{
	const struct kchase_figure *figure;

	json_add_text(object, "workload", knobs->schema->name);
	json_add_text(object, "op_unit", knobs->schema->op_unit);
	json_add_u64(object, "method",
		     kchase_results_schemas[kchase_workload_of(knobs)].method);
	json_add_settings(json_add_object(object, "knobs"), knobs);
	json_add_record(object, &kchase_job_record, &job->stats);
	kchase_for_each_figure(figure, kchase_workload_of(knobs))
		add_field(object, &figure->field, &job->figures);
	add_table(json_add_array(object, "threads"), job, KCHASE_THREADS);
	add_table(json_add_array(object, "histogram"), job, KCHASE_BUCKETS);
	if (kchase_workload_of(knobs) == KCHASE_PINGPONG)
		add_matrix(object, job);
}

static void add_warning(const struct warning *warning, void *object)
{
	struct json_object *detail = json_add_element(
		json_object_object_get(object, "warning_details"));

	json_append(json_object_object_get(object, "warnings"),
		    json_object_new_string(warning->text));
	json_add_text(detail, "code", warning->code);
	json_add_text(detail, "text", warning->text);
	if (warning->job != KCHASE_NONE)
		json_add_u64(detail, "job", warning->job);
}

struct json_object *json_of_result(const struct kchase_result *result)
{
	struct json_object *object = json_document(), *jobs;
	u32 i;

	json_add_u64(object, "run_id", result->run_id);
	json_add_record(object, &kchase_status_record, &result->status);
	if (result->run_id)
		json_add_settings(json_add_object(object, "options"),
				  &result->spec.options);
	else
		json_add_null(object, "options");
	json_add_record(json_add_object(object, "environment"),
			&kchase_environment_record, &result->environment);
	json_add_array(object, "warnings");
	json_add_array(object, "warning_details");
	warnings_list(result, add_warning, object);
	jobs = json_add_array(object, "jobs");
	for (i = 0; i < result->spec.nr_jobs; i++)
		add_job(json_add_element(jobs), &result->spec.jobs[i],
			&result->jobs[i]);
	return object;
}

void json_print(struct json_object *object)
{
	const char *text = json_object_to_json_string_ext(
		object,
		JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);

	check(text);
	puts(text);
	json_object_put(object);
}
