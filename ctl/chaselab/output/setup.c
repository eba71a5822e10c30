// SPDX-License-Identifier: GPL-2.0-or-later
/* The closing block: what a maintainer asks of any result. */
#include <math.h>

#include "analysis/figures.h"
#include "output/figure.h"
#include "output/sections.h"
#include "util/argv.h"
#include "util/text.h"

static char *topology_words(const struct group *group,
			    const char *name G_GNUC_UNUSED)
{
	json_object *host = json_get(group_first_good(group)->record, "host");
	const char *nodes = json_get_text(host, "numa_nodes", "n/a");
	double cpus = json_get_number(host, "cpus");

	if (isnan(cpus))
		return NULL;
	return g_strdup_printf(
		"%s CPU%s; NUMA node%s %s; SMT %s; memory %s",
		figure(cpus, 1).text, cpus == 1 ? "" : "s",
		strpbrk(nodes, ",-") ? "s" : "", nodes,
		json_get_text(host, "smt", "n/a"),
		human_size(round(json_get_number(host, "memory_bytes") /
				 (64 << 20)) *
			   (64 << 20))
			.text);
}

/* NULL if the arm has no such group. */
static json_object *settings_of(const struct group *group, const char *party)
{
	g_auto(GStrv) names = settings_saved_groups(group->settings);

	return g_strv_contains((const char *const *)names, party) ?
		       settings_saved_group(group->settings, party) :
		       NULL;
}

static char *guest_words(const struct group *group, const char *party)
{
	g_autoptr(json_object) own = settings_of(group, party);
	const char *count = json_get_text(own, "guests", NULL);
	g_autofree char *size = NULL;

	if (!own)
		return g_strdup("none");
	if (g_str_has_prefix(json_get_text(own, "on", ""), "ssh:"))
		return g_strconcat("existing, on ",
				   json_get_text(own, "on", ""), NULL);
	if (!*party)
		count = json_object_get_string(
			json_get(group_first_good(group)->record, "guests"));
	size = count ? g_strdup(count) :
		       g_strconcat(json_get_text(own, "overcommit", "?"),
				   " overcommit", NULL);
	if (!strcmp(json_get_text(own, "on", ""), "host"))
		return g_strconcat(size, " on the host itself", NULL);
	return g_strdup_printf(
		"%s with %s vCPU%s and %s", size,
		json_get_text(own, "vcpus", "?"),
		strcmp(json_get_text(own, "vcpus", ""), "1") ? "s" : "",
		json_get_text(own, "memory", "?"));
}

static char *pinning_words(const struct group *group, const char *party)
{
	g_autoptr(json_object) own = settings_of(group, party);
	const char *placement = json_get_text(own, "placement", "shared");
	const char *cpus = json_get_text(own, "host_cpus", NULL);
	const char *policy = json_get_text(own, "vcpu_policy", NULL);

	if (!own)
		return NULL;
	if (g_str_has_prefix(json_get_text(own, "on", ""), "ssh:"))
		return g_strdup("not chaselab's");
	return g_strdup_printf(
		"%s %s%s%s%s",
		!strcmp(placement, "shared") ? "unpinned, on" :
		!strcmp(placement, "pinned") ? "each vCPU to one of" :
					       "each guest to some of",
		cpus ? "host CPUs " : "all host CPUs", cpus ?: "",
		policy ? ", " : "", policy ?: "");
}

static char *load_words(const struct group *group,
			const char *name G_GNUC_UNUSED)
{
	g_auto(GStrv) names = settings_saved_groups(group->settings);
	GString *text = g_string_new(NULL);
	char **party;

	for (party = names; *party; party++) {
		g_autoptr(json_object) own =
			settings_saved_group(group->settings, *party);

		if (guest_is_load(own))
			g_string_append_printf(text, "%s%s",
					       text->len ? ", " : "", *party);
	}
	if (!text->len)
		g_string_append(text, "none planned");
	return g_string_free(text, FALSE);
}

static char *repeat_words(const struct group *group,
			  const char *name G_GNUC_UNUSED)
{
	return g_strdup_printf("%u", group->good);
}

/* Takes over @words. */
static void tell(GPtrArray *document, const char *label, char *words)
{
	if (words)
		document_add(document, BLOCK_PARAGRAPH, "%s: %s", label, words);
	g_free(words);
}

static void tell_each(GPtrArray *document, const struct dataset *dataset,
		      const char *label, group_words *words)
{
	g_autoptr(GPtrArray) all = argv_new();
	const char *party;

	for_each_item(party, dataset->parties)
		g_ptr_array_add(all, dataset_words(dataset, words, party) ?:
					     g_strdup(""));
	document_tell_each(document, dataset, label, all,
			   words == pinning_words);
}

static char *describe_kernels(const struct dataset *dataset)
{
	g_autofree char *host = dataset_fact(dataset, "host.kernel");
	g_autofree char *qemu = dataset_fact(dataset, "host.qemu");
	g_autoptr(GPtrArray) guests = argv_new();
	g_autofree char *all = NULL;
	const char *party;

	for_each_item(party, dataset->parties) {
		g_autofree char *part = part_new(party, 0);
		g_autofree char *fact =
			g_strconcat("guest.", part, "kernel", NULL);
		g_autofree char *value = dataset_fact(dataset, fact);

		if (value)
			argv_add_once(guests, "%s", value);
	}
	all = g_strjoinv(" and ", (char **)STRV(guests));
	if (!*all)
		return g_strconcat("host ", host ?: "n/a", NULL);
	return g_strdup_printf("host %s; guests %s; QEMU %s", host ?: "n/a",
			       all, qemu ?: "n/a");
}

static char *describe_load(const struct dataset *dataset)
{
	g_autofree char *planned = dataset_words(dataset, load_words, "load");
	const struct group *group;
	const struct row *row;
	double worst = NAN;

	for_each_item(row, dataset->rows) {
		for_each_item(group, row->groups) {
			const GArray *values =
				group_values(group, "foreign_cpu_pct");
			const double *value;

			if (values)
				for_each_element(value, values)
					worst = fmax(worst, *value);
		}
	}
	if (isnan(worst))
		return g_strconcat(planned, "; the rest was not measured",
				   NULL);
	return g_strdup_printf("%s; other work took up to %s of the CPUs",
			       planned, figure_share(worst).text);
}

static char *describe_command(const struct results *results)
{
	const char *name = json_get_text(results->index, "name", "experiment");
	g_autofree char *file =
		g_strconcat(*name == '-' ? "./" : "", name, ".ini", NULL);
	const struct repeat *repeat =
		results->repeats->len ? results->repeats->pdata[0] : NULL;
	g_autoptr(GPtrArray) argv = argv_new();
	g_autofree char *line = NULL;

	argv_extend(argv, ARGV("chaselab", "run", file, "-o", "results"));
	if (repeat && json_get_bool(repeat->record, "nested"))
		argv_add(argv, "--nested");
	if (repeat && json_get_bool(repeat->record, "remote"))
		argv_add(argv, "--site=ssh:HOST");
	if (repeat && json_get_bool(repeat->record, "profiled"))
		argv_add(argv, "--profile");
	if (repeat && json_get_bool(repeat->record, "traced"))
		argv_add(argv, "--trace");
	line = argv_quote(STRV(argv));
	return text_one_line(line);
}

void section_setup(GPtrArray *document, const struct dataset *dataset)
{
	g_autoptr(GPtrArray) commands = argv_new();
	const struct results *results;
	const char *command;

	if (!dataset->directories->len || !dataset->good)
		return;
	tell(document, "kernels", describe_kernels(dataset));
	tell(document, "topology",
	     dataset_words(dataset, topology_words, "topology"));
	tell_each(document, dataset, "guests", guest_words);
	tell_each(document, dataset, "pinning", pinning_words);
	tell(document, "other load", describe_load(dataset));
	tell(document, "repeats",
	     dataset_words(dataset, repeat_words, "repeats"));
	for_each_item(results, dataset->directories) {
		g_autofree char *line = describe_command(results);

		argv_add_once(commands, "%s", line);
	}
	for_each_item(command, commands)
		tell(document, "to repeat", g_strdup(command));
}
