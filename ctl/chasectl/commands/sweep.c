// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <search.h>
#include <stdlib.h>

#include "chasectl/await.h"
#include "chasectl/command.h"
#include "chasectl/output/terminal.h"
#include "chasectl/sweep/sweep.h"
#include "lib/jobargs.h"

/* Checks every point, so that a mistake in the last costs no time. */
static int plan(struct invocation *call, struct sweep *sweep,
		struct kchase_spec *spec, struct kchase_error *error)
{
	int err;
	u32 i;

	if (!call->argc || !strchr(call->argv[0], '='))
		return kchase_refuse(
			error, -EINVAL,
			"a sweep starts with KNOB=LIST, such as size=4k..1g");
	err = jobargs_parse(call->argc - 1, call->argv + 1, JOBARGS_UNSETTLED,
			    spec, error);
	if (!err)
		err = sweep_parse(sweep, call->argv[0], spec, error);
	for (i = 0; !err && i < sweep->nr_values; i++) {
		err = sweep_apply(sweep, i, spec, error);
		if (!err)
			err = command_check_spec(spec, error);
		if (!err && (KNOB(&spec->options, PAUSED) ||
			     KNOB(&spec->options, LINGER)))
			return kchase_refuse(error, -EINVAL,
					     "a sweep cannot pause or linger");
	}
	return err;
}

/* Keeps only the points that ran to their end. */
static bool measure(struct client *client, struct sweep *sweep,
		    struct kchase_spec *spec)
{
	while (sweep->nr_results < sweep->nr_values) {
		u32 point = sweep->nr_results;
		struct kchase_result *result;
		struct kchase_error error;
		char label[80];

		snprintf(label, sizeof(label),
			 "%u of %u, %s=%.24s: ", point + 1, sweep->nr_values,
			 sweep->knob->name, sweep->values[point]);
		sweep_apply(sweep, point, spec, &error);
		command_default_length(spec);
		result = await_run(client, spec, label);
		if (!result || result->status.state != KCHASE_STATE_DONE) {
			if (result)
				command_verdict(result->run_id,
						&result->status);
			remote_result_free(result);
			warnx("the sweep ended at %s=%s, after %u of %u points",
			      sweep->knob->name, sweep->values[point], point,
			      sweep->nr_values);
			return await_interrupted();
		}
		sweep->results[sweep->nr_results++] = result;
	}
	return true;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void warn_once(const struct warning *warning, void *said)
{
	const char *text = warning->text;

	if (tfind(text, said, compare_texts))
		return;
	warnx("warning: %s", text);
	text = strdup(text);
	if (text)
		tsearch(text, said, compare_texts);
}

/* A sweep of sizes, for one, is meant to pass through the caches. */
static void silence_expected(const struct sweep *sweep,
			     struct kchase_result *result)
{
	const struct kchase_figure *own;

	if (sweep->job == SWEEP_RUN_OPTION)
		return;
	kchase_for_each_figure(
		own, kchase_workload_of(&result->spec.jobs[sweep->job]))
		if (own->swept == sweep->knob->id)
			result->jobs[sweep->job].figures.value[own->field.attr] =
				KCHASE_NONE;
}

static void print_warnings(struct sweep *sweep)
{
	void *said = NULL;
	u32 i;

	fflush(stdout);
	for (i = 0; i < sweep->nr_results; i++) {
		silence_expected(sweep, sweep->results[i]);
		warnings_list(sweep->results[i], warn_once, &said);
	}
	tdestroy(said, free);
}

static void print(const struct invocation *call, struct sweep *sweep)
{
	const struct kchase_result *last =
		sweep->results[sweep->nr_results - 1];

	if (sweep->knob->id == KCHASE_A_KNOB_SIZE)
		caches_read(&sweep->caches,
			    last->spec.jobs[sweep->job].cpus.cpu[0]);
	if (call->json) {
		sweep_print_json(sweep);
		return;
	}
	if (call->csv)
		sweep_print_csv(sweep);
	else
		sweep_print_text(sweep);
	print_warnings(sweep);
}

static int run_sweep(struct invocation *call)
{
	struct sweep sweep = { 0 };
	struct kchase_error error;
	struct kchase_spec spec;
	int status = STATUS_FAILED;
	u32 i;

	await_catch_signals();
	if (plan(call, &sweep, &spec, &error))
		status = command_misused(call, "%s", error.text);
	else if (client_open(&call->client) &&
		 measure(&call->client, &sweep, &spec))
		status = sweep.nr_results ? STATUS_OK : STATUS_FAILED;
	if (sweep.nr_results)
		print(call, &sweep);
	for (i = 0; i < sweep.nr_values; i++) {
		free(sweep.values[i]);
		remote_result_free(sweep.results[i]);
	}
	return status;
}

const struct command sweep_command = {
	.name = "sweep",
	.run = run_sweep,
	.flags = TAKES_JSON | TAKES_CSV | TAKES_OPERANDS | TAKES_JOBS,
	.operands = "KNOB=LIST JOB [+ JOB]... [OPTION]... [--json | --csv]",
	.summary = "run once for each value of a knob, and plot the results",
	.details =
		"LIST has values and ranges, parted by commas. FIRST..LAST doubles a size or a\n"
		"time and counts anything else by one; FIRST..LAST:STEP adds STEP. Inside one\n"
		"value, write / for a comma. If several jobs have the knob, name one by its\n"
		"workload or number: stream.size=LIST.\n",
	.example = "sweep size=4k..1g chase -n 2",
};
