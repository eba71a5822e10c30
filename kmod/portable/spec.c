// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/spec.h>

void kchase_spec_init(struct kchase_spec *spec)
{
	kchase_settings_init(&spec->options, &kchase_run_schema);
	spec->nr_jobs = 0;
}

struct kchase_settings *kchase_spec_add(struct kchase_spec *spec,
					const char *workload,
					struct kchase_error *error)
{
	const struct kchase_schema *schema;

	schema = kchase_schema_find(workload, error);
	if (!schema)
		return NULL;
	if (spec->nr_jobs == KCHASE_MAX_JOBS) {
		kchase_error_set(error, "too many jobs: a run has at most %d",
				 KCHASE_MAX_JOBS);
		return NULL;
	}
	kchase_settings_init(&spec->jobs[spec->nr_jobs], schema);
	return &spec->jobs[spec->nr_jobs++];
}

/*
 * Ends @value at the comma that starts the next knob, and returns that knob or
 * NULL. Only a name can start with a letter, so "cpus=0,2" stays whole.
 */
static char *cut_value(char *value)
{
	char *comma;

	for (comma = strchr(value, ','); comma;
	     comma = strchr(comma + 1, ',')) {
		if (isalpha((unsigned char)comma[1])) {
			*comma = '\0';
			return comma + 1;
		}
	}
	return NULL;
}

static int parse_knobs(struct kchase_settings *settings, char *text,
		       struct kchase_error *error)
{
	while (text) {
		const struct kchase_knob *knob;
		char *value = text, *name;
		int err;

		text = cut_value(value);
		name = strsep(&value, "=");
		knob = kchase_knob_by_name(settings->schema, name);
		if (!knob)
			return kchase_knob_unknown(settings->schema, name,
						   error);
		if (!value)
			return kchase_refuse(
				error, -EINVAL,
				"%s: %s needs a value, as %s=VALUE",
				settings->schema->name, knob->name, knob->name);
		err = kchase_knob_parse(settings, knob, value, error);
		if (err)
			return err;
	}
	return 0;
}

int kchase_spec_parse(struct kchase_spec *spec, char *text,
		      struct kchase_error *error)
{
	kchase_spec_init(spec);
	while (text) {
		struct kchase_settings *settings = &spec->options;
		char *knobs = strsep(&text, "+");
		const char *name = strsep(&knobs, ",");
		int err;

		if (strcmp(name, kchase_run_schema.name) != 0)
			settings = kchase_spec_add(spec, name, error);
		if (!settings)
			return -EINVAL;
		err = parse_knobs(settings, knobs, error);
		if (err)
			return err;
	}
	return 0;
}

static int settle_job(struct kchase_settings *job, struct kchase_error *error)
{
	const struct kchase_schema *schema = job->schema;

	if (job->cpus.count && !kchase_knob_given(job, KCHASE_A_KNOB_THREADS)) {
		int err = kchase_knob_set_id(job, KCHASE_A_KNOB_THREADS,
					     job->cpus.count, error);

		if (err)
			return err;
		job->given &= ~(1ULL << KCHASE_A_KNOB_THREADS);
	}
	return schema->settle ? schema->settle(job, error) : 0;
}

int kchase_spec_settle(struct kchase_spec *spec, struct kchase_error *error)
{
	int err = kchase_run_schema.settle(&spec->options, error);
	u32 i;

	if (!err && !spec->nr_jobs)
		return kchase_refuse(
			error, -EINVAL,
			"no job: name a workload, such as chase or lock");
	for (i = 0; !err && i < spec->nr_jobs; i++)
		err = settle_job(&spec->jobs[i], error);
	return err;
}
