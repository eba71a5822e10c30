// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/defaults.h"
#include "lib/jobargs.h"
#include "util/argv.h"
#include "util/text.h"

const char *defaults_key(const char *group, unsigned int job,
			 const char *workload)
{
	return text_intern("%s/%u/%s", group ?: "", job, workload);
}

static void add_knobs(GPtrArray *argv, const struct kchase_settings *job,
		      json_object *settled)
{
	const struct kchase_knob *knob;
	char text[32];

	kchase_for_each_knob(knob, job->schema) {
		u64 value = json_get_u64(settled, knob->name, 0);

		if (value && !kchase_knob_given(job, knob->id))
			argv_add(argv, "--%s=%s", knob->name,
				 kchase_knob_number(text, knob, value));
	}
}

/* The job has been checked. */
void defaults_add_job(GPtrArray *argv, const struct settings *group,
		      json_object *defaults)
{
	g_autofree struct kchase_spec *spec = g_new0(struct kchase_spec, 1);
	int count = (int)g_strv_length(group->job), i;
	const struct kchase_settings *job = spec->jobs;
	struct kchase_error unused;

	if (settings_survey(group))
		survey_args_parse(count - 1, group->job + 1, spec->jobs,
				  &unused);
	else
		jobargs_parse(count, group->job, JOBARGS_UNSETTLED, spec,
			      &unused);
	for (i = 0; i < count; i++) {
		argv_add(argv, "%s", group->job[i]);
		if (i + 1 < count && strcmp(group->job[i + 1], "+") != 0)
			continue;
		add_knobs(argv, job,
			  json_get(defaults,
				   defaults_key(group->name, job - spec->jobs,
						job->schema->name)));
		job++;
	}
}
