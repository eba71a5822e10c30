// SPDX-License-Identifier: GPL-2.0-or-later
/* The closing block: what a maintainer asks of any result. */

#include "compare/analysis/privacy.h"
#include "compare/output/figure.h"
#include "compare/output/sections.h"
#include "util/argv.h"
#include "util/text.h"

#define MEMORY_STEP (64 << 20)

static char *host_words(const struct cell_data *cell,
			const char *name G_GNUC_UNUSED)
{
	const struct host_record *host = &cell_first_good(cell)->host;
	const char *nodes = host->numa_nodes ?: "n/a";

	if (isnan(host->cpus))
		return g_strdup(host->cpu_model);
	return g_strdup_printf(
		"%s; %s CPU%s; NUMA node%s %s; SMT %s; memory %s",
		host->cpu_model ?: "CPU model n/a", figure(host->cpus, 1).text,
		host->cpus == 1 ? "" : "s", strpbrk(nodes, ",-") ? "s" : "",
		nodes, host->smt ?: "n/a",
		human_size(round(host->memory_bytes / MEMORY_STEP) *
			   MEMORY_STEP)
			.text);
}

static char *pinning_of(const struct saved_group *group)
{
	const char *placement = group->placement ?: "shared";

	return g_strdup_printf(
		"%s %s%s%s%s",
		!strcmp(placement, "shared") ? "unpinned, on" :
		!strcmp(placement, "pinned") ? "each vCPU pinned to one of" :
					       "each guest pinned to some of",
		group->host_cpus ? "host CPUs " : "all host CPUs",
		group->host_cpus ?: "", group->vcpu_policy ? ", " : "",
		group->vcpu_policy ?: "");
}

static char *guest_words(const struct cell_data *cell, const char *name)
{
	const struct saved_group *group = saved_cell_group(cell->saved, name);
	const char *count;

	if (!group)
		return g_strdup("none");
	if (group->place == ON_SSH)
		return privacy_scrub(cell->row->dataset,
				     text_intern("existing, on %s", group->on));
	count = !*name ? text_intern("%u", cell_first_good(cell)->guests) :
		group->guests ?:
			 text_intern("%s overcommit", group->overcommit ?: "?");
	if (group->place == ON_HOST)
		return g_strconcat(count, " on the host itself", NULL);
	return g_strdup_printf("%s with %s vCPU%s and %s", count,
			       group->vcpus ?: "?",
			       g_strcmp0(group->vcpus, "1") ? "s" : "",
			       group->memory ?: "?");
}

static char *pinning_words(const struct cell_data *cell, const char *name)
{
	const struct saved_group *group = saved_cell_group(cell->saved, name);

	if (!group)
		return NULL;
	return group->place == ON_SSH ? g_strdup("not chaselab's") :
					pinning_of(group);
}

static char *load_words(const struct cell_data *cell,
			const char *name G_GNUC_UNUSED)
{
	GString *text = g_string_new(NULL);
	const struct saved_group *group;

	for_each_element(group, cell->saved->groups)
		if (group->load)
			g_string_append_printf(text, "%s%s",
					       text->len ? ", " : "",
					       group->name);
	if (!text->len)
		g_string_append(text, "none planned");
	return g_string_free(text, FALSE);
}

static char *repeat_words(const struct cell_data *cell,
			  const char *name G_GNUC_UNUSED)
{
	const struct repeat *repeat;
	unsigned int again = 0;

	for_each_item(repeat, cell->repeats)
		again += !!repeat->attempts;
	return again ? g_strdup_printf("%u, with %u run again", cell->good,
				       again) :
		       g_strdup_printf("%u", cell->good);
}

/* Takes over @words. */
static void tell(GPtrArray *document, const char *label, char *words)
{
	if (words)
		document_add(document, BLOCK_PARAGRAPH, "%s: %s", label, words);
	g_free(words);
}

/* Of each group: its @words, or else its fact @family.GROUP.@name. */
static const struct line {
	const char *label;
	cell_words *words;
	const char *family;
	const char *name;
} lines[] = {
	{ "job", NULL, "setting", "job" },
	{ "command", NULL, "setting", "command" },
	{ "guests", guest_words, NULL, NULL },
	{ "guest kernel", NULL, "guest", "kernel" },
	{ "lock mode", NULL, "guest", "lock_mode" },
	{ "pinning", pinning_words, NULL, NULL },
};

/* One line serves for groups that are alike. */
static void tell_groups(GPtrArray *document, const struct dataset *dataset,
			const struct line *line)
{
	g_autoptr(GPtrArray) all = argv_new();
	const char *group;
	bool alike = true;
	unsigned int i;

	for_each_item(group, dataset->groups) {
		char *words =
			line->words ?
				dataset_words(dataset, line->words, group) :
				dataset_fact(dataset,
					     text_intern("%s.%s%s",
							 line->family,
							 job_prefix(group, 0),
							 line->name));

		g_ptr_array_add(all, words);
		alike &= !g_strcmp0(words, all->pdata[0]);
	}
	/* Two groups of one guest each are not one guest. */
	alike &= line->words != guest_words;
	for (i = 0; i < (alike ? MIN(all->len, 1) : all->len); i++) {
		group = alike ? "" : dataset->groups->pdata[i];
		tell(document,
		     text_intern("%s%s%s", line->label, *group ? " of " : "",
				 group),
		     g_strdup(all->pdata[i]));
	}
}

static char *describe_load(const struct dataset *dataset)
{
	g_autofree char *planned = dataset_words(dataset, load_words, "load");
	const struct cell_data *cell;
	double worst = NAN;

	for_each_cell_data(cell, dataset)
		worst = fmax(worst,
			     cell_summary(cell, row_measure(cell->row,
							    "foreign_cpu_pct"))
				     .most);
	if (isnan(worst))
		return g_strconcat(planned, "; the rest was not measured",
				   NULL);
	return g_strdup_printf("%s; other work took up to %s of the CPUs",
			       planned, figure_share(worst).text);
}

/* NULL if no option of compare's has changed the table. */
static char *describe_options(const struct judging *asked, size_t directories)
{
	g_autoptr(GPtrArray) argv = argv_new();
	const char *const *each;

	if (!asked->metrics && !asked->better)
		return NULL;
	argv_extend(argv, ARGV("chaselab", "compare",
			       directories > 1 ? "DIR..." : "results"));
	for (each = asked->metrics; each && *each; each++)
		argv_add(argv, "--metric=%s", *each);
	if (asked->better)
		argv_add(argv, "--better=%s", better_names[asked->better]);
	return argv_quote(STRV(argv));
}

static void tell_commands(GPtrArray *document, const struct dataset *dataset)
{
	g_autoptr(GPtrArray) commands = argv_new();
	const struct results *results;
	const char *command;

	for_each_item(results, dataset->directories) {
		g_autofree char *line =
			argv_quote((const char *const *)results->command);

		argv_add_once(commands, "%s", line);
	}
	for_each_item(command, commands)
		tell(document, "to repeat", privacy_scrub(dataset, command));
	/* A bisection chooses its metric by itself. */
	results = dataset->directories->pdata[0];
	if (!g_strv_contains((const char *const *)results->command, "bisect"))
		tell(document, "and then",
		     describe_options(&dataset->asked,
				      dataset->directories->len));
}

void section_setup(GPtrArray *document, const struct dataset *dataset)
{
	g_autofree char *kernel = NULL, *qemu = NULL;
	size_t i;

	if (dataset->under[CONDITION_NESTED] ||
	    dataset->under[CONDITION_EMULATED])
		document_add(
			document, BLOCK_PARAGRAPH,
			"%s emulated, so these are not figures of hardware.",
			dataset->under[CONDITION_NESTED] ? "The KVM host was" :
							   "The CPUs were");
	if (!dataset->directories->len || !dataset->good)
		return;
	kernel = dataset_fact(dataset, "host.kernel");
	qemu = dataset_fact(dataset, "host.qemu");
	tell(document, "host", dataset_words(dataset, host_words, "host"));
	tell(document, "host kernel",
	     kernel ? g_strconcat(kernel, qemu ? "; QEMU " : NULL, qemu, NULL) :
		      NULL);
	for (i = 0; i < ARRAY_SIZE(lines); i++)
		tell_groups(document, dataset, &lines[i]);
	tell(document, "other load", describe_load(dataset));
	tell(document, "repeats",
	     dataset_words(dataset, repeat_words, "repeats"));
	tell_commands(document, dataset);
}
