// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab bisect: which commit changed a metric. */
#include "bisect/bisect.h"
#include "bisect/trees.h"
#include "commands/command.h"
#include "util/argv.h"
#include "util/loop.h"

#define GRACE_S 600

/* The options as they were typed. */
static struct {
	char *output, *repo, *good, *bad, *build, *as, *metric, *site;
	gboolean nested, no_cgroups, resume;
} given;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
	  "A directory for builds and results; name it again to resume",
	  "DIR" },
	{ "repo", 0, 0, G_OPTION_ARG_FILENAME, &given.repo,
	  "The git repository, which is only read", "DIR" },
	{ "good", 0, 0, G_OPTION_ARG_FILENAME, &given.good,
	  "A commit before the change", "REV" },
	{ "bad", 0, 0, G_OPTION_ARG_FILENAME, &given.bad, "A commit after it",
	  "REV" },
	{ "build", 0, 0, G_OPTION_ARG_FILENAME, &given.build,
	  "Builds a tree; the default is make, with the repository's .config",
	  "COMMAND" },
	{ "as", 0, 0, G_OPTION_ARG_STRING, &given.as,
	  "What the tree is: host_kernel (the default), kernel or none",
	  "SETTING" },
	{ "metric", 0, 0, G_OPTION_ARG_FILENAME, &given.metric,
	  "The metric that changed", "NAME" },
	{ "nested", 0, 0, G_OPTION_ARG_NONE, &given.nested,
	  "Run in a throw-away, emulated KVM host; needs no root", NULL },
	{ "site", 0, 0, G_OPTION_ARG_STRING, &given.site,
	  "Run on that host, and reboot it for each host_kernel", "ssh:DEST" },
	{ "no-cgroups", 0, 0, G_OPTION_ARG_NONE, &given.no_cgroups,
	  "Make no cgroups on this host", NULL },
	{ "resume", 0, 0, G_OPTION_ARG_NONE, &given.resume,
	  "As for run; a bisection always resumes", NULL },
	{}
};

static bool run(int argc, char **argv, GError **error)
{
	const char *as = given.as ?: "host_kernel";
	g_autoptr(GPtrArray) command = command_describe(
		"bisect", argv[0] ?: "", options, ARGV("resume"));
	const struct bisect_request request = {
		argv[0],
		given.repo,
		given.good,
		given.bad,
		given.build ?: TREES_DEFAULT_BUILD,
		strcmp(as, "none") ? as : NULL,
		given.metric,
		given.nested,
		given.site,
		STRV(command),
		{ .dir = given.output,
		  .grace_ns = SECONDS(GRACE_S),
		  .no_cgroups = given.no_cgroups }
	};

	if (argc != 1 || !given.output || !*given.output || !given.repo ||
	    !given.good || !given.bad)
		return lab_usage(
			error,
			"name one experiment file, and give -o, --repo, --good and --bad");
	if (!g_strv_contains(ARGV("host_kernel", "kernel", "none"), as))
		return lab_usage(
			error, "--as is '%s', not host_kernel, kernel or none",
			as);
	if (!strcmp(as, "host_kernel") && !given.nested && !given.site)
		return lab_usage(
			error,
			"host kernels need --nested or --site; for the guests' kernel, give --as kernel");
	loop_catch_signals();
	return bisect_run(&request, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "bisect",
	.operands = "FILE -o DIR --repo DIR --good REV --bad REV",
	.summary = "Find the commit that changed a noisy metric",
	.example =
		"chaselab bisect wake.ini -o hunt --repo ~/linux --good v6.5 --bad v6.6 --nested",
	.options = options,
	.run = run,
};
