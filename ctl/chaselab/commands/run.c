// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab run: an experiment, from its file to its table. */
#include <kchase/units.h>

#include "analysis/gate.h"
#include "commands/command.h"
#include "experiment/setting.h"
#include "output/compare.h"
#include "runner/runner.h"
#include "util/loop.h"

#define DEFAULT_GRACE "10m"
#define MAX_GRACE_NS  SECONDS(30 * 24 * 3600)

/* The options as they were typed. */
static struct {
	char *output, *shard, *grace, *gate, *site;
	gboolean no_cgroups, resume, nested, profile, trace;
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
	{ "fail-on-regression", 0, 0, G_OPTION_ARG_STRING, &given.gate,
	  GATE_HELP, "PCT" },
	{}
};

static bool parse_request(struct run_request *request, GError **error)
{
	const char *grace = given.grace ? given.grace : DEFAULT_GRACE;
	u64 *grace_ns = &request->options.grace_ns;

	*request = (struct run_request){ .shard = SHARD_WHOLE,
					 .resume = given.resume,
					 .options = { .dir = given.output,
						      .no_cgroups =
							      given.no_cgroups,
						      .profile = given.profile,
						      .trace = given.trace } };
	if (!given.output || !*given.output)
		return lab_usage(error,
				 "name a directory for the results with -o");
	if (kchase_parse_time(grace, grace_ns) || *grace_ns < SECONDS(1) ||
	    *grace_ns > MAX_GRACE_NS)
		return lab_usage(error,
				 "--grace is '%s', not a time from 1s to 720h",
				 grace);
	return !given.shard || shard_parse(given.shard, &request->shard, error);
}

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;
	g_autoptr(policy_t) policy = NULL;
	struct run_request request;
	double pct;
	bool ok;

	if (argc != 1)
		return lab_usage(error, "name one experiment file");
	if (parse_request(&request, error) &&
	    (!given.gate || gate_parse(given.gate, &pct, error)))
		experiment = experiment_load(argv[0], error);
	if (experiment && given.resume)
		results_align(given.output, experiment);
	if (experiment)
		policy = policy_rounds(experiment, request.shard, given.output,
				       NULL, error);
	if (!policy)
		return false;
	request.experiment = experiment;
	request.policy = policy;
	request.site = site_choose(experiment, given.nested, given.site, error);
	if (!request.site)
		return false;
	loop_catch_signals();
	ok = runner_run(&request, error);
	return request.site->close(request.site, ok ? error : NULL) && ok &&
	       compare_paths(&request.options.dir, 1,
			     &(struct compare_options){
				     .gate_pct = given.gate ? &pct : NULL },
			     error) &&
	       policy->conclude(policy, error);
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
