// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that print a line for each thread and interval. */
#include "chasectl/command.h"
#include "chasectl/feed.h"
#include "chasectl/output/csv.h"
#include "chasectl/output/figures.h"
#include "chasectl/output/json.h"
#include "lib/human.h"

/* @in_array: the JSON objects are the members of one array, and not lines. */
struct printer {
	const struct invocation *call;
	bool in_array;
	u64 count;
};

static void print_header(const struct invocation *call)
{
	if (call->csv) {
		fputs("run_id", stdout);
		csv_print_names(&kchase_sample_record);
		putchar('\n');
	} else if (!call->json) {
		printf("%8s %11s %3s %6s %4s %14s %12s %10s\n", "interval",
		       "start (s)", "job", "thread", "cpu", "ops",
		       "longest gap", "steal");
	}
}

/* Written directly: this runs on the CPUs under test, for every sample. */
static void print_json(u64 run_id, const struct kchase_sample *sample)
{
	const struct kchase_field *field;
	char buf[KCHASE_FIELD_LEN];

	printf("{\"run_id\":%llu", run_id);
	for (field = kchase_sample_record.fields; field->name; field++) {
		const char *text = kchase_field_text(buf, field, sample);

		printf(",\"%s\":%s", field->name, text ? text : "null");
	}
	putchar('}');
}

static bool print_sample(u64 run_id, const struct kchase_sample *sample,
			 void *context)
{
	struct printer *printer = context;

	if (printer->in_array)
		fputs(printer->count++ ? ",\n" : "\n", stdout);
	if (printer->call->json) {
		print_json(run_id, sample);
	} else if (printer->call->csv) {
		printf("%llu", run_id);
		csv_print_values(&kchase_sample_record, sample);
	} else {
		printf("%8llu %11.3f %3llu %6llu %4s %14llu %12s %10s%s",
		       sample->interval, figure(sample->start_ns) / 1e9,
		       sample->job, sample->thread,
		       figure_whole(sample->cpu).text, sample->ops,
		       human_time(figure(sample->max_gap_ns)).text,
		       human_time(figure(sample->steal_ns)).text,
		       sample->ops ? "" : "  no work");
	}
	if (!printer->in_array)
		putchar('\n');
	return true;
}

static int samples(struct invocation *call)
{
	struct printer printer = { call, call->json && !call->follow, 0 };
	struct feed feed = { .on_sample = print_sample, .context = &printer };
	struct run_status run;

	if (!remote_status(&call->client, KCHASE_NONE, &run))
		return STATUS_FAILED;
	print_header(call);
	if (call->follow)
		return feed_follow(&call->client, &feed, run.run_id) ?
			       command_verdict(run.run_id, &feed.run.status) :
			       STATUS_FAILED;

	if (printer.in_array)
		printf("{\"schema\":%d,\"run_id\":%llu,\"samples\":[",
		       JSON_SCHEMA, run.run_id);
	if (!feed_dump(&call->client, &feed, run.run_id))
		return STATUS_FAILED;
	if (printer.in_array)
		printf("\n],\"dropped_samples\":%llu}\n",
		       run.run_id ? feed.run.status.dropped_samples : 0);
	return STATUS_OK;
}

static void print_state(const struct run_status *run, void *context)
{
	const struct printer *printer = context;

	command_print_status(printer->call, run);
	if (run->status.state == KCHASE_STATE_RUNNING)
		print_header(printer->call);
}

static int watch(struct invocation *call)
{
	struct printer printer = { call, false, 0 };
	struct feed feed = {
		.on_sample = print_sample,
		.on_state = print_state,
		.context = &printer,
		.every_run = true,
	};

	return feed_follow(&call->client, &feed, KCHASE_NONE) ? STATUS_OK :
								STATUS_FAILED;
}

const struct command samples_command = {
	.name = "samples",
	.run = samples,
	.flags = TAKES_JSON | TAKES_CSV | TAKES_FOLLOW,
	.operands = "[--json | --csv] [--follow]",
	.summary = "print what each thread did in each interval",
	.details =
		"--follow goes on until the window closes. With it, --json prints an object a\n"
		"line; without, one object that holds them all.\n",
	.example = "samples --csv --follow > samples.csv",
};

const struct command watch_command = {
	.name = "watch",
	.run = watch,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "print states and samples as they come, until Ctrl-C",
	.details =
		"With --json each line is an object: a status if it has \"state\", else a sample.\n",
	.example = "watch",
};
