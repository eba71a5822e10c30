// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <stdlib.h>

#include "chasectl/wire.h"

static int put_knob(struct nl_msg *request,
		    const struct kchase_settings *settings,
		    const struct kchase_knob *knob)
{
	char buf[KCHASE_LIST_LEN];

	if (kchase_knob_is_text(knob))
		return nla_put_string(request, knob->id,
				      kchase_knob_text(buf, settings, knob));
	if (knob->type == KCHASE_KNOB_BOOL)
		return nla_put_u8(request, knob->id, settings->value[knob->id]);
	return nla_put_u64(request, knob->id, settings->value[knob->id]);
}

static bool put_settings(struct nl_msg *request, int attr,
			 const struct kchase_settings *settings)
{
	struct nlattr *nest = nla_nest_start(request, attr | NLA_F_NESTED);
	const struct kchase_knob *knob;

	if (!nest || (attr == KCHASE_A_KNOBS &&
		      nla_put_string(request, KCHASE_A_KNOB_WORKLOAD,
				     settings->schema->name)))
		return false;
	kchase_for_each_knob(knob, settings->schema)
		if (kchase_knob_given(settings, knob->id) &&
		    put_knob(request, settings, knob))
			return false;
	return !nla_nest_end(request, nest);
}

bool wire_put_spec(struct nl_msg *request, const struct kchase_spec *spec)
{
	u32 i;

	for (i = 0; i < spec->nr_jobs; i++)
		if (!put_settings(request, KCHASE_A_KNOBS, &spec->jobs[i]))
			return false;
	return put_settings(request, KCHASE_A_OPTIONS, &spec->options);
}

struct nlattr *wire_find(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, GENL_HDRLEN, type);
}

static u64 get_number(const struct nlattr *attr)
{
	switch (attr ? nla_len(attr) : 0) {
	case sizeof(u8):
		return nla_get_u8(attr);
	case sizeof(u32):
		return nla_get_u32(attr);
	case sizeof(u64):
		return nla_get_u64(attr);
	default:
		return KCHASE_NONE;
	}
}

u64 wire_run_id(struct nlmsghdr *message)
{
	return get_number(wire_find(message, KCHASE_A_RUN_ID));
}

static struct nlattr *find_nested(struct nlattr *nest, int type)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;
}

static void get_field(struct nlattr *nest, const struct kchase_field *field,
		      void *data)
{
	struct nlattr *attr = find_nested(nest, field->attr);
	void *member = (char *)data + field->offset;

	if (field->type == KCHASE_FIELD_RATIO || !attr)
		return;
	if (field->type == KCHASE_FIELD_TEXT)
		nla_strlcpy(member, attr, field->size);
	else
		*(u64 *)member = get_number(attr);
}

void wire_get_record(struct nlattr *nest, const struct kchase_record *record,
		     void *data)
{
	const struct kchase_field *field;

	kchase_record_clear(record, data);
	for (field = record->fields; field->name; field++)
		get_field(nest, field, data);
}

static bool mismatch(const struct kchase_error *error)
{
	warnx("the module is newer than this chasectl: %s", error->text);
	return false;
}

static bool get_settings(struct nlattr *nest, struct kchase_settings *settings)
{
	const struct kchase_knob *knob;
	struct kchase_error error;

	kchase_for_each_knob(knob, settings->schema) {
		struct nlattr *attr = find_nested(nest, knob->id);

		if (!attr)
			continue;
		if (!kchase_knob_is_text(knob))
			settings->value[knob->id] = get_number(attr);
		else if (kchase_knob_parse(settings, knob, nla_get_string(attr),
					   &error))
			return mismatch(&error);
	}
	return true;
}

static bool get_job(struct nlmsghdr *message, struct kchase_result *result)
{
	struct nlattr *knobs = wire_find(message, KCHASE_A_KNOBS);
	struct nlattr *name = find_nested(knobs, KCHASE_A_KNOB_WORKLOAD);
	struct nlattr *nest = wire_find(message, KCHASE_A_JOB);
	const struct kchase_figure *figure;
	struct kchase_job_result *totals;
	struct kchase_settings *job;
	struct kchase_error error;

	job = kchase_spec_add(&result->spec, name ? nla_get_string(name) : "",
			      &error);
	if (!job)
		return mismatch(&error);
	totals = &result->jobs[result->spec.nr_jobs - 1];
	wire_get_record(nest, &kchase_job_record, &totals->stats);
	kchase_figures_clear(&totals->figures);
	kchase_for_each_figure(figure, kchase_workload_of(job))
		get_field(nest, &figure->field, &totals->figures);
	return get_settings(knobs, job);
}

static bool add_row(struct kchase_job_result *job, unsigned int id,
		    struct nlattr *nest)
{
	const struct kchase_record *record = &kchase_table_records[id];
	struct kchase_table *table = &job->tables[id];

	/* The room doubles whenever the count reaches a power of two. */
	if (!(table->count & (table->count - 1))) {
		void *rows = reallocarray(table->rows, 2ULL * table->count + 1,
					  record->size);

		if (!rows) {
			warn("cannot hold the results");
			return false;
		}
		table->rows = rows;
	}
	wire_get_record(nest, record,
			kchase_table_row(job, id, table->count++));
	return true;
}

bool wire_get_stats(struct nlmsghdr *message, void *context)
{
	struct nlattr *nest = wire_find(message, KCHASE_A_STATUS);
	struct kchase_result *result = context;
	unsigned int id;

	if (nest) {
		result->run_id = wire_run_id(message);
		wire_get_record(nest, &kchase_status_record, &result->status);
		wire_get_record(wire_find(message, KCHASE_A_ENVIRONMENT),
				&kchase_environment_record,
				&result->environment);
		return get_settings(wire_find(message, KCHASE_A_OPTIONS),
				    &result->spec.options);
	}
	if (wire_find(message, KCHASE_A_JOB))
		return get_job(message, result);

	/* A job's rows follow it. */
	for (id = 0; id < KCHASE_NR_TABLES && result->spec.nr_jobs; id++) {
		nest = wire_find(message, kchase_table_records[id].attr);
		if (nest)
			return add_row(&result->jobs[result->spec.nr_jobs - 1],
				       id, nest);
	}
	return true;
}
