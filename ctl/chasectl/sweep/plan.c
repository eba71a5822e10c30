// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/units.h>

#include "chasectl/sweep/sweep.h"

static int find_knob(struct sweep *sweep, char *name,
		     const struct kchase_spec *spec, struct kchase_error *error)
{
	const char *workload = strchr(name, '.') ? strsep(&name, ".") : NULL;
	const struct kchase_schema *tried = NULL;
	u32 i;

	sweep->job = SWEEP_RUN_OPTION;
	sweep->knob = kchase_knob_by_name(&kchase_run_schema, name);
	if (sweep->knob)
		return 0;
	for (i = 0; i < spec->nr_jobs; i++) {
		const struct kchase_schema *schema = spec->jobs[i].schema;
		const struct kchase_knob *knob =
			kchase_knob_by_name(schema, name);
		u64 number;

		if (workload && strcmp(workload, schema->name) != 0 &&
		    (kchase_parse_count(workload, &number) || number != i))
			continue;
		tried = schema;
		if (knob && sweep->knob)
			return kchase_refuse(
				error, -EINVAL,
				"several jobs have the knob %s: name one by its workload or number, as %s.%s or %u.%s",
				knob->name, schema->name, knob->name, i,
				knob->name);
		if (knob) {
			sweep->knob = knob;
			sweep->job = i;
		}
	}
	if (!tried)
		return kchase_refuse(error, -EINVAL, "there is no job '%.40s'",
				     workload ? workload : "");
	return sweep->knob ? 0 : kchase_knob_unknown(tried, name, error);
}

static int add_value(struct sweep *sweep, const char *text,
		     struct kchase_error *error)
{
	char *copy, *slash;

	if (sweep->nr_values == SWEEP_MAX_POINTS)
		return kchase_refuse(error, -ERANGE,
				     "a sweep has at most %d points",
				     SWEEP_MAX_POINTS);
	copy = strdup(text);
	if (!copy)
		return kchase_refuse(error, -ENOMEM, "out of memory");
	/* Commas part the values, so a value that is a list has slashes. */
	while ((slash = strchr(copy, '/')))
		*slash = ',';
	sweep->values[sweep->nr_values++] = copy;
	return 0;
}

static int parse_number(const struct kchase_knob *knob, const char *text,
			u64 *value)
{
	if (knob->type == KCHASE_KNOB_SIZE)
		return kchase_parse_size(text, value);
	if (knob->type == KCHASE_KNOB_TIME)
		return kchase_parse_time(text, value);
	return kchase_parse_count(text, value);
}

/* "A..B" doubles a size or a time, and counts by one; "A..B:STEP" adds STEP. */
static int add_range(struct sweep *sweep, const char *first, char *step,
		     struct kchase_error *error)
{
	const struct kchase_knob *knob = sweep->knob;
	bool scaled = knob->type == KCHASE_KNOB_SIZE ||
		      knob->type == KCHASE_KNOB_TIME;
	const char *last = strsep(&step, ":");
	u64 value, end, increment = 1;
	char text[KCHASE_UNIT_LEN];
	int err;

	if (parse_number(knob, first, &value) ||
	    parse_number(knob, last, &end) ||
	    (step && parse_number(knob, step, &increment)) || !increment ||
	    end < value)
		return kchase_refuse(
			error, -EINVAL,
			"'%.24s..%.24s' is no range of %s: it must rise, as in 4k..1g or 1..9:2",
			first, last, knob->name);
	if (scaled && !step && !value)
		return kchase_refuse(
			error, -EINVAL,
			"a range that doubles cannot start at 0: write 0,FIRST..LAST, or add :STEP");
	do {
		err = add_value(sweep, kchase_knob_number(text, knob, value),
				error);
	} while (!err &&
		 !check_add_overflow(value, scaled && !step ? value : increment,
				     &value) &&
		 value <= end);
	return err;
}

int sweep_parse(struct sweep *sweep, char *text, const struct kchase_spec *spec,
		struct kchase_error *error)
{
	int err = find_knob(sweep, strsep(&text, "="), spec, error);

	if (!err && !text)
		return kchase_refuse(error, -EINVAL,
				     "a sweep needs values, as %s=LIST",
				     sweep->knob->name);
	while (!err && text) {
		char *item = strsep(&text, ","), *dots = strstr(item, "..");

		if (dots)
			*dots = '\0';
		err = dots ? add_range(sweep, item, dots + 2, error) :
			     add_value(sweep, item, error);
	}
	return err;
}

int sweep_apply(const struct sweep *sweep, u32 point, struct kchase_spec *spec,
		struct kchase_error *error)
{
	return kchase_knob_parse(SWEEP_SETTINGS(sweep, spec), sweep->knob,
				 sweep->values[point], error);
}
