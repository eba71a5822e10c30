// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab run: an experiment, from its file to its table. */
#include <kchase/units.h>

#include "commands/command.h"
#include "host/host.h"
#include "nested/driver.h"
#include "nested/nested.h"
#include "observe/profiler.h"
#include "output/compare.h"
#include "runner/runner.h"
#include "util/loop.h"

#define DEFAULT_GRACE "10m"
#define MAX_GRACE_NS  SECONDS(30 * 24 * 3600)

/* The options as they were typed. */
static struct {
	char *output, *shard, *grace, *steps;
	gboolean no_cgroups, resume, nested, profile;
} given;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
	  "The results folder, new or empty", "DIR" },
	{ "resume", 0, 0, G_OPTION_ARG_NONE, &given.resume,
	  "Run only the repeats that DIR lacks", NULL },
	{ "nested", 0, 0, G_OPTION_ARG_NONE, &given.nested,
	  "Run in a throw-away, emulated KVM host; needs no root", NULL },
	{ "profile", 0, 0, G_OPTION_ARG_NONE, &given.profile,
	  "Record each window with perf kvm", NULL },
	{ "shard", 0, 0, G_OPTION_ARG_STRING, &given.shard,
	  "Run this share of the repeats", "I/N" },
	{ "grace", 0, 0, G_OPTION_ARG_STRING, &given.grace,
	  "A guest that is this late has hung (" DEFAULT_GRACE ")", "T" },
	{ "no-cgroups", 0, 0, G_OPTION_ARG_NONE, &given.no_cgroups,
	  "Make no cgroups on this host", NULL },
	/* For the chaselab inside the nested host. */
	{ "steps", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &given.steps,
	  NULL, "FIRST:END" },
	{}
};

static bool parse_steps(struct run_request *request, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(given.steps, ":", 2);
	u64 first, end;

	if (g_strv_length(ends) != 2 || kchase_parse_count(ends[0], &first) ||
	    kchase_parse_count(ends[1], &end) || first > end || end > G_MAXUINT)
		return lab_usage(error, "--steps is not FIRST:END");
	request->first_step = first;
	request->end_step = end;
	request->driven = true;
	return true;
}

static bool parse_request(struct run_request *request, GError **error)
{
	const char *grace = given.grace ? given.grace : DEFAULT_GRACE;

	*request = (struct run_request){ .dir = given.output,
					 .shard = SHARD_WHOLE,
					 .resume = given.resume,
					 .no_cgroups = given.no_cgroups,
					 .end_step = G_MAXUINT,
					 .nested = nested_inside() };
	if (!given.output || !*given.output)
		return lab_usage(error,
				 "name a folder for the results with -o");
	if (kchase_parse_time(grace, &request->grace_ns) ||
	    request->grace_ns < SECONDS(1) || request->grace_ns > MAX_GRACE_NS)
		return lab_usage(error,
				 "--grace is '%s', not a time from 1s to 720h",
				 grace);
	return (!given.shard ||
		shard_parse(given.shard, &request->shard, error)) &&
	       (!given.steps || parse_steps(request, error));
}

/* A script must not take a table with holes in it for a whole one. */
static bool print_table(const char *dir, GError **error)
{
	g_autoptr(results_t) results = NULL;
	unsigned int failed = 0, i;

	if (!compare_print(dir, error))
		return false;
	results = results_read(dir, error);
	if (!results)
		return false;
	for (i = 0; i < results->repeats->len; i++) {
		const struct repeat *repeat = results->repeats->pdata[i];

		failed += repeat->failure != NULL;
	}
	return !failed || lab_fail(error, "%u of %u repeats failed", failed,
				   results->repeats->len);
}

static bool run_here(struct run_request *request, GError **error)
{
	bool ok;

	if (!host_recover_first(error))
		return false;
	request->observer = profiler_new(given.profile, error);
	ok = request->observer && runner_run(request, error);
	profiler_free(request->observer);
	return ok;
}

static bool run_file(const char *path, GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;
	struct run_request request;

	if (!parse_request(&request, error))
		return false;
	experiment = experiment_load(path, error);
	if (!experiment)
		return false;
	request.experiment = experiment;
	loop_catch_signals();
	if (given.nested ? !driver_run(&request, given.profile, error) :
			   !run_here(&request, error))
		return false;
	return given.steps || print_table(request.dir, error);
}

static int run(const struct command *self, int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (command_parse(self, options, &argc, &argv, &error)) {
		if (argc != 1)
			lab_usage(&error, "name one experiment file");
		else if (run_file(argv[0], &error))
			return STATUS_OK;
	}
	return command_failed(self, error);
}

static const struct command command = {
	.name = "run",
	.operands = "FILE -o DIR",
	.summary = "Run an experiment, save its results and print its table",
	.example = "chaselab run overcommit.ini -o results --nested",
	.run = run,
};

COMMAND_REGISTER(command);
