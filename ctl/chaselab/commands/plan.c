// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab plan: what an experiment would do, and what this host lacks for it. */
#include "commands/command.h"
#include "fleet/work.h"
#include "lib/human.h"
#include "policy/policy.h"
#include "runner/estimate.h"
#include "runner/preflight.h"
#include "util/argv.h"

/* The checks, and the sums over all cells. */
struct plan {
	struct preflight pre;
	unsigned int guest_boots;
	double time_ns;
	u64 memory_bytes;
};

static void print_line(const char *label, const char *text)
{
	printf("  %-8s %s\n", label, text);
}

static void print_work(const struct settings *settings, u32 seed)
{
	g_autoptr(GPtrArray) argv = NULL;
	g_autofree char *line = NULL;

	if (settings->command) {
		print_line("command", settings->command);
		return;
	}
	argv = job_start_command(settings, seed);
	line = argv_quote(STRV(argv));
	print_line("job", line);
}

/* The command line needs the kernel, which plan does not download. */
static void print_machine(struct preflight *pre,
			  const struct settings *settings)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kernel_t) kernel =
		kernel_find_local(settings->kernel, &error);
	const struct guest_image image = { .kernel = kernel };
	g_autofree char *line = NULL;
	struct machine_config config;

	if (!kernel && !error) {
		printf("  %-8s %s, to be downloaded from Debian\n", "kernel",
		       settings->kernel ? settings->kernel : "the default");
		return;
	}
	if (!kernel || !preflight_image(pre, settings, &image, &error)) {
		argv_add_once(pre->problems, "%s", error->message);
		return;
	}
	config = fleet_machine(&image, pre->kvm, settings);
	line = machine_command_line(&config);
	print_line("kernel", kernel->release);
	print_line("qemu", line);
}

static void print_fleet(struct plan *plan, const struct settings *settings,
			unsigned int repeats)
{
	struct estimate each = estimate_repeat(plan->pre.site, settings);

	if (!each.guests)
		return;
	printf("  %-8s %u, each about %s\n", "repeats", repeats,
	       human_time(each.time_ns).text);
	printf("  %-8s %u, each with %u vCPUs and %s; placement %s\n", "guests",
	       each.guests, (unsigned int)settings->vcpus,
	       human_size((double)settings->memory_bytes).text,
	       settings_value(settings, "placement"));
	plan->guest_boots += repeats * each.guests;
	plan->time_ns += repeats * each.time_ns;
	plan->memory_bytes = MAX(plan->memory_bytes, each.memory_bytes);
}

static void print_cell(struct plan *plan, const struct cell *cell,
		       const GArray *expected)
{
	const struct trial *trials = (const void *)expected->data;
	const struct settings *settings = &cell->settings;
	g_autofree char *warning =
		preflight_memory_warning(plan->pre.site, settings);
	g_autoptr(GPtrArray) changes = argv_new();
	unsigned int repeats = 0, i;
	u32 seed = 0;

	for (i = 0; i < expected->len; i++)
		if (trials[i].cell == cell && !repeats++)
			seed = trials[i].seed;
	printf("\ncase %s, arm %s\n", cell->case_name, cell->arm_name);
	print_fleet(plan, settings, repeats);
	if (settings->host_kernel)
		argv_add(changes, "boot the kernel %s", settings->host_kernel);
	knobs_explain(settings, changes);
	for (i = 0; i < changes->len; i++)
		print_line("host", changes->pdata[i]);
	print_work(settings, seed);
	print_machine(&plan->pre, settings);
	preflight_cell(&plan->pre, settings);
	if (warning)
		argv_add_once(plan->pre.problems, "%s", warning);
}

static void print_summary(const struct plan *plan, unsigned int repeats)
{
	const char *const *problem;

	puts("\nIn all");
	printf("  %-8s %u of the fleet, %u of a guest\n", "boots", repeats,
	       plan->guest_boots);
	printf("  %-8s about %s, plus the set-up of the work\n", "time",
	       human_time(plan->time_ns).text);
	printf("  %-8s up to %s\n", "memory",
	       human_size((double)plan->memory_bytes).text);
	puts(plan->pre.problems->len ? "\nWhat this host lacks" :
				       "\nThis host lacks nothing.");
	for (problem = STRV(plan->pre.problems); *problem; problem++)
		printf("  %s\n", *problem);
}

/* A problem is no error: the plan may be for another host. */
static void print_plan(const struct experiment *experiment,
		       const struct policy *policy, const struct site *site)
{
	static const struct repeat_options plain;
	g_autoptr(GPtrArray) problems = argv_new();
	struct plan plan = { .pre = { .experiment = experiment,
				      .site = site,
				      .options = &plain,
				      .problems = problems } };
	unsigned int i;

	if (site->local && journal_count_dead())
		argv_add(
			problems,
			"a restore: a killed run's changes count as the host's own here, until 'chaselab restore' or the next run undoes them");
	printf("Experiment %s\n", experiment->name);
	for (i = 0; i < experiment->cell_count; i++)
		print_cell(&plan, &experiment->cells[i], policy->expected);
	print_summary(&plan, policy->expected->len);
}

static char *shard_text;
static gboolean nested;
static const GOptionEntry options[] = {
	{ "nested", 0, 0, G_OPTION_ARG_NONE, &nested,
	  "Plan for the nested host", NULL },
	{ "shard", 0, 0, G_OPTION_ARG_STRING, &shard_text,
	  "Plan only this share of the repeats", "I/N" },
	{}
};

static bool run(int argc, char **argv, GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;
	g_autoptr(policy_t) policy = NULL;
	struct shard share = SHARD_WHOLE;
	struct site *site;

	if (argc != 1)
		return lab_usage(error, "name one experiment file");
	if (!shard_text || shard_parse(shard_text, &share, error))
		experiment = experiment_load(argv[0], error);
	if (experiment)
		policy = policy_fixed(experiment, share, error);
	if (!policy)
		return false;
	site = nested ? site_nested(experiment) : site_local();
	print_plan(experiment, policy, site);
	return site->close(site, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "plan",
	.operands = "FILE",
	.summary = "Show an experiment's boots, host changes, time and memory",
	.example = "chaselab plan ple.ini",
	.options = options,
	.run = run,
};
