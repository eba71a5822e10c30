// SPDX-License-Identifier: GPL-2.0-or-later
#include "chasectl/output/csv.h"

/* All text here has been through a knob's parser, so it holds no quotes. */
void csv_print_cell(const char *text)
{
	const char *quote = strchr(text, ',') ? "\"" : "";

	printf("%s%s%s", quote, text, quote);
}

void csv_print_names(const struct kchase_record *record)
{
	const struct kchase_field *field;

	for (field = record->fields; field->name; field++)
		printf(",%s", field->name);
}

void csv_print_values(const struct kchase_record *record, const void *data,
		      unsigned int workload)
{
	const struct kchase_field *field;

	for (field = record->fields; field->name; field++) {
		char buf[KCHASE_FIELD_LEN];
		const char *text = kchase_field_text(buf, field, data);

		putchar(',');
		if (text && kchase_field_applies(field, workload))
			csv_print_cell(text);
	}
}

void csv_print_job_names(void)
{
	fputs("run_id,state,emulated,elapsed_ns,workload,threads", stdout);
	csv_print_names(&kchase_job_record);
	putchar('\n');
}

void csv_print_job(const struct kchase_result *result, u32 job)
{
	const struct kchase_settings *knobs = &result->spec.jobs[job];
	u64 emulated = result->environment.emulated;

	printf("%llu,%s,", result->run_id,
	       kchase_state_name(result->status.state));
	if (emulated != KCHASE_NONE)
		fputs(emulated ? "true" : "false", stdout);
	printf(",%llu,%s,%llu", result->status.elapsed_ns, knobs->schema->name,
	       KNOB(knobs, THREADS));
	csv_print_values(&kchase_job_record, &result->jobs[job].stats,
			 kchase_workload_of(knobs));
	putchar('\n');
}
