// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab run: an experiment, from its file to its table. */
#include <kchase/units.h>

#include "commands/command.h"
#include "commands/judging.h"
#include "compare/analysis/judgement.h"
#include "compare/analysis/mains.h"
#include "compare/import/load.h"
#include "experiment/setting.h"
#include "compare/output/compare.h"
#include "run/runner.h"
#include "util/argv.h"
#include "util/loop.h"

#define DEFAULT_GRACE "10m"
#define MAX_GRACE_NS  SECONDS(30 * 24 * 3600)

/* The options as they were typed. */
static struct {
	char *output, *shard, *grace, *site;
	gboolean no_cgroups, resume, nested, profile, trace, json;
	struct judging_options judge;
} given;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
	  "The results directory, new or empty", "DIR" },
	{ "resume", 0, 0, G_OPTION_ARG_NONE, &given.resume,
	  "Run only the repeats, cases and arms that DIR lacks", NULL },
	{ "nested", 0, 0, G_OPTION_ARG_NONE, &given.nested,
	  "Run in a throw-away, emulated KVM host; needs no root", NULL },
	{ "site", 0, 0, G_OPTION_ARG_STRING, &given.site,
	  "Run on that host, and reboot it for each host_kernel", "ssh:DEST" },
	{ "profile", 0, 0, G_OPTION_ARG_NONE, &given.profile,
	  "Record each window with perf kvm", NULL },
	{ "trace", 0, 0, G_OPTION_ARG_NONE, &given.trace,
	  "Trace the host, and name the cause of each stall", NULL },
	{ "shard", 0, 0, G_OPTION_ARG_STRING, &given.shard,
	  "Run this share of the repeats", "I/N" },
	{ "grace", 0, 0, G_OPTION_ARG_STRING, &given.grace,
	  "A guest that is this late has hung (" DEFAULT_GRACE ")", "T" },
	{ "no-cgroups", 0, 0, G_OPTION_ARG_NONE, &given.no_cgroups,
	  "Make no cgroups on this host", NULL },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &given.json,
	  "Print the comparison as JSON", NULL },
	GATE_OPTION(given.judge),
	{}
};

static bool parse_request(struct run_request *request, GError **error)
{
	const char *grace = given.grace ? given.grace : DEFAULT_GRACE;
	u64 *grace_ns = &request->options.grace_ns;

	*request = (struct run_request){
		.plan = { .shard = SHARD_WHOLE,
			  .look = dataset_look,
			  .look_data = &given.judge.judging },
		.resume = given.resume,
		.options = { .dir = given.output,
			     .no_cgroups = given.no_cgroups,
			     .profile = given.profile,
			     .trace = given.trace }
	};
	if (!given.output || !*given.output)
		return lab_usage(error,
				 "name a directory for the results with -o");
	if (kchase_parse_time(grace, grace_ns) || *grace_ns < SECONDS(1) ||
	    *grace_ns > MAX_GRACE_NS)
		return lab_usage(error,
				 "--grace is '%s', not a time from 1s to 720h",
				 grace);
	return !given.shard ||
	       shard_parse(given.shard, &request->plan.shard, error);
}

static bool prepare(struct experiment *experiment, struct run_request *request,
		    GError **error)
{
	g_autoptr(json_object) index =
		given.resume ? results_index_load(given.output, NULL) : NULL;

	if ((given.judge.gate || json_get(index, INDEX_GATE)) &&
	    !experiment->has_repeats && experiment->arm_count > 1 &&
	    request->plan.shard.count == 1)
		experiment_set_repeats(experiment, GATE_LEAST_REPEATS,
				       GATE_MOST_REPEATS);
	if (given.resume)
		results_align(given.output, experiment);
	request->plan.experiment = experiment;
	request->how.gate_pct = given.judge.judging.gate_pct;
	return mains_check(experiment, error) &&
	       shard_check(experiment, request->plan.shard, error);
}

/* A script must not take a table with holes in it for a whole one. */
static bool conclude(const char *dir, GError **error)
{
	g_autoptr(dataset_t) dataset =
		dataset_load(&dir, 1, &given.judge.judging, error);
	const struct cell_data *cell;
	unsigned int all = 0;

	if (!dataset ||
	    !compare_print(dataset, given.json ? COMPARE_JSON : COMPARE_TEXT,
			   error))
		return false;
	for_each_cell_data(cell, dataset)
		all += cell->repeats->len;
	return all == dataset->good ||
	       lab_fail(error, "%u of %u repeats failed", all - dataset->good,
			all);
}

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;
	g_autoptr(GPtrArray) command = NULL;
	struct run_request request;
	bool ok;

	if (argc != 1)
		return lab_usage(error, "name one experiment file");
	if (parse_request(&request, error) &&
	    judging_parse(&given.judge, error))
		experiment = experiment_load(argv[0], error);
	if (!experiment || !prepare(experiment, &request, error))
		return false;
	/* A merged directory has all the shards. */
	command = command_describe("run", argv[0], options,
				   ARGV("resume", "json", "shard"));
	request.how.command = STRV(command);
	request.site = site_choose(experiment, given.nested, given.site, error);
	if (!request.site)
		return false;
	loop_catch_signals();
	ok = runner_run(&request, error);
	return request.site->close(request.site, ok ? error : NULL) && ok &&
	       conclude(given.output, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "run",
	.operands = "FILE -o DIR",
	.summary = "Run an experiment, save its results and print its table",
	.example = "chaselab run overcommit.ini -o results --nested",
	.options = options,
	.more_help = setting_list_names,
	.run = run,
};
