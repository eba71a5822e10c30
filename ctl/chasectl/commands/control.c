// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that move a run from one state to another. */
#include <err.h>

#include "chasectl/await.h"
#include "chasectl/command.h"
#include "lib/jobargs.h"

static int read_jobs(struct invocation *call, struct kchase_spec *spec)
{
	struct kchase_error error;

	if (jobargs_parse(call->argc, call->argv, JOBARGS_UNSETTLED, spec,
			  &error) ||
	    command_check_spec(spec, &error))
		return command_misused(call, "%s", error.text);
	await_catch_signals();
	return client_open(&call->client) ? STATUS_OK : STATUS_FAILED;
}

static int finish(struct invocation *call, enum goal goal,
		  struct run_status *run)
{
	if (!await_goal(&call->client, goal, "", run))
		return STATUS_FAILED;
	command_print_status(call, run);
	return command_verdict(run->run_id, &run->status);
}

static int start(struct invocation *call)
{
	struct kchase_spec spec;
	struct run_status run;
	int status = read_jobs(call, &spec);

	if (status)
		return status;
	if (!remote_start(&call->client, &spec, &run.run_id))
		return STATUS_FAILED;
	status = finish(call, GOAL_SET_UP, &run);
	if (status || run.status.state != KCHASE_STATE_STOPPED)
		return status;
	warnx("run %llu was stopped as it started", run.run_id);
	return STATUS_FAILED;
}

static int run_to_end(struct invocation *call)
{
	struct kchase_result *result;
	struct kchase_spec spec;
	int status = read_jobs(call, &spec);

	if (status)
		return status;
	command_default_length(&spec);
	result = await_run(&call->client, &spec, "");
	if (!result)
		return STATUS_FAILED;
	command_print_result(call, result);
	status = command_verdict(result->run_id, &result->status);
	remote_result_free(result);
	return status;
}

/* Sends @cmd to the latest run, and to no later one that takes its place. */
static bool tell_latest(struct invocation *call, u8 cmd, struct run_status *run)
{
	return remote_status(&call->client, KCHASE_NONE, run) &&
	       remote_command(&call->client, cmd, run->run_id);
}

static int go(struct invocation *call)
{
	struct run_status run;

	return tell_latest(call, KCHASE_CMD_GO, &run) ?
		       finish(call, GOAL_RUNNING, &run) :
		       STATUS_FAILED;
}

/* It succeeds whenever the load is off afterwards, even if the run had failed. */
static int stop(struct invocation *call)
{
	struct run_status run;

	if (!tell_latest(call, KCHASE_CMD_STOP, &run) ||
	    !await_goal(&call->client, GOAL_LOAD_OFF, "", &run))
		return STATUS_FAILED;
	command_print_status(call, &run);
	return STATUS_OK;
}

static int wait_for_end(struct invocation *call)
{
	struct run_status run = { .run_id = KCHASE_NONE };

	return finish(call, GOAL_WINDOW_CLOSED, &run);
}

const struct command run_command = {
	.name = "run",
	.run = run_to_end,
	.flags = TAKES_JSON | TAKES_CSV | TAKES_OPERANDS | TAKES_JOBS,
	.operands = "JOB [+ JOB]... [OPTION]... [--json | --csv]",
	.summary = "measure, and print the results",
	.details =
		"Without -n or -d it takes 5 intervals. Ctrl-C ends it early, and prints what\n"
		"there is.\n",
	.example = "run chase -m 1g + lock -t 2 --hold 500ns -d 10s",
};

const struct command start_command = {
	.name = "start",
	.run = start,
	.flags = TAKES_JSON | TAKES_OPERANDS | TAKES_JOBS,
	.operands = "JOB [+ JOB]... [OPTION]... [--json]",
	.summary = "start a run, and leave it going",
	.details =
		"It returns once the run is running or, with --paused, ready. Without -n or -d\n"
		"the run goes on until 'chasectl stop'.\n",
	.example = "start chase -t 2 -m 4g -n 28800",
};

const struct command go_command = {
	.name = "go",
	.run = go,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "release a run that was started with --paused",
	.example = "start chase --paused && chasectl go",
};

const struct command stop_command = {
	.name = "stop",
	.run = stop,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "end the run, and keep its results",
	.example = "stop && chasectl stats",
};

const struct command wait_command = {
	.name = "wait",
	.run = wait_for_end,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "wait for the run's window to close",
	.details = "The exit status is 1 if the run failed.\n",
	.example = "wait && chasectl stats",
};
