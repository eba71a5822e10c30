// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>

#include "chasectl/command.h"
#include "chasectl/output/csv.h"
#include "chasectl/output/json.h"
#include "chasectl/output/terminal.h"

#define DEFAULT_INTERVALS 5

int command_misused(const struct invocation *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "Try 'chasectl %s --help'.\n", call->argv[-1]);
	return STATUS_USAGE;
}

int command_check_spec(const struct kchase_spec *spec,
		       struct kchase_error *error)
{
	struct kchase_spec copy = *spec;

	return kchase_spec_settle(&copy, error);
}

void command_default_length(struct kchase_spec *spec)
{
	struct kchase_settings *options = &spec->options;
	struct kchase_error error;

	if (KNOB(options, INTERVALS) == KCHASE_NONE &&
	    KNOB(options, DURATION) == KCHASE_NONE)
		kchase_knob_set_id(options, KCHASE_A_KNOB_INTERVALS,
				   DEFAULT_INTERVALS, &error);
}

int command_verdict(u64 run_id, const struct kchase_status *status)
{
	if (status->state != KCHASE_STATE_FAILED)
		return STATUS_OK;
	fflush(stdout);
	warnx("run %llu failed: %s", run_id, status->reason);
	return STATUS_FAILED;
}

void command_print_status(const struct invocation *call,
			  const struct run_status *run)
{
	struct json_object *object;

	if (!call->json) {
		terminal_print_status(run->run_id, &run->status);
		return;
	}
	object = json_document();
	json_add_u64(object, "run_id", run->run_id);
	json_add_record(object, &kchase_status_record, &run->status);
	json_print(object);
}

void command_print_result(const struct invocation *call,
			  const struct kchase_result *result)
{
	u32 job;

	if (call->json) {
		json_print(json_of_result(result));
		return;
	}
	if (call->csv) {
		csv_print_job_names();
		for (job = 0; job < result->spec.nr_jobs; job++)
			csv_print_job(result, job);
	} else {
		terminal_print_result(result);
	}
	if (result->run_id)
		warnings_print(result);
}
