// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds hosts and guests that differ where they were not meant to. */
#include "compare/analysis/facts.h"
#include "compare/analysis/privacy.h"
#include "compare/analysis/sources.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/text.h"

bool fact_is_harmless(const char *name)
{
	return text_matches_any(
		name, ARGV("host.name", "host.boot_id",
			   "guest*.clock_resolution_ns", "guest*.clock_cost_ns",
			   "setting.repeats", "setting.margin", "setting.main",
			   "setting.reruns", "setting*.better*"));
}

/* Older results lack some marks of a build, and that shows no difference. */
static bool may_lack(const char *name)
{
	return text_matches_any(name,
				ARGV("guest*_digest", "host.kernel_build_id"));
}

/* Shards, or a run that was resumed after a reboot. */
static void check_hosts(struct dataset *dataset, GTree *facts)
{
	const char *name;

	for_each_key(name, facts) {
		g_autofree char *values = facts_text(facts, name);
		unsigned int count = may_lack(name) ?
					     facts_count_known(facts, name) :
					     facts_count(facts, name);

		if (count > 1 && !fact_is_harmless(name))
			dataset_warn(
				dataset, "repeats_differ",
				"%s differs between repeats of one arm%s%s",
				name, privacy_lists(name) ? ": " : "",
				privacy_lists(name) ? values : "");
	}
}

/*
 * Patterns: the settings that can change a fact, and the fact. A
 * setting needs no row for the facts that are named after it.
 */
static const struct effect {
	const char *setting;
	const char *fact;
} effects[] = {
	{ "setting.host_kernel", "host.kernel*" },
	{ "setting.host_kernel", "host.kvm*_build_id" },
	{ "setting.host_kernel", "host.clocksource" },
	{ "setting.host_kernel", "host.numa_nodes" },
	{ "setting.host_kernel", "host.smt" },
	{ "setting.host_kernel", "host.settings.*" },
	{ "setting.nested_vendor", "host.*" },
	{ "setting.nested_cpus", "host.cpus" },
	{ "setting.nested_cpus", "host.kernel_cmdline" },
	{ "setting.nested_cpus", "host.clocksource" },
	{ "setting.nested_memory", "host.memory_bytes" },
	{ "setting.nested_memory", "host.settings.thp" },
	{ "setting.share", "host.settings.thp_shmem" },
	{ "setting.module.zswap.*", "host.settings.zswap" },
	{ "setting.swap", "host.settings.zswap" },
	{ "setting*.cgroup*", "host.settings.root_cpu_controller" },
	{ "setting.module.kvm*", "host.apicv" },
	{ "setting*.vcpus", "guest*.machine_type" },
	{ "setting.sysctl.*", "host.settings.*" },
	{ "setting.file.*", "host.*" },
	{ "setting.before", "host.*" },
	{ "setting*.qemu", "host.qemu" },
	{ "setting*.machine", "guest*.machine_type" },
	{ "setting*_nodes", "guest*.machine_type" },
	{ "setting*.hugepages", "guest*.machine_type" },
	{ "setting*.on", "guest.*" },
	{ "setting*.kernel", "guest*.kernel*" },
	{ "setting.host_kernel", "guest*.kernel" },
	{ "setting.before", "guest*.kernel*" },
	{ "setting.before", "guest*.command_digest" },
	{ "setting*.command", "guest*.command_digest" },
	{ "setting*.setup", "guest*.command_digest" },
	{ "setting*.copy", "guest*.command_digest" },
	{ "setting*.with", "guest*.command_digest" },
	{ "setting*.root", "guest*.command_digest" },
	{ "setting.nested_vendor", "guest*.kernel*" },
	{ "setting.nested_vendor", "guest*.command_digest" },
	{ "setting.*", "guest*.modules_digest" },
	{ "setting.var.tree", "host.k*" },
	{ "setting.var.tree", "guest*.kernel*" },
	{ "setting.var.tree", "guest*.command_digest" },
	{ "setting.groups", "guest.*" },
	{ "setting.groups", "method.*" },
	/* One parameter of KVM can switch others off. */
	{ "setting.module.kvm*", "host.settings.module.*" },
	{ "setting.ple_*", "host.settings.module.*.ple_*" },
	{ "setting.pause_filter_*", "host.settings.module.*.pause_filter_*" },
	{ "setting.halt_poll_ns", "host.settings.module.kvm.halt_poll_ns" },
};

/* thp explains host.settings.thp_shmem; swap does not explain swappiness. */
static bool is_named_after(const char *fact, const char *setting)
{
	g_autofree char *stem =
		g_strconcat("host.settings", strchr(setting, '.'), NULL);

	return g_str_has_prefix(setting, "setting.") &&
	       g_str_has_prefix(fact, stem) &&
	       !g_ascii_isalnum(fact[strlen(stem)]);
}

static bool explains(const char *setting, const char *fact)
{
	const struct effect *effect;

	for (effect = effects; effect < effects + ARRAY_SIZE(effects); effect++)
		if (g_pattern_match_simple(effect->setting, setting) &&
		    g_pattern_match_simple(effect->fact, fact))
			return true;
	return is_named_after(fact, setting);
}

/* Whether two arms of one experiment are meant to differ in @fact. */
static bool is_intended(const GPtrArray *differences, const char *fact)
{
	unsigned int i;

	for (i = 0; i < differences->len; i++)
		if (explains(differences->pdata[i], fact))
			return true;
	return !text_matches_any(
		fact, ARGV("host.*", "method.*", "guest*.machine_type",
			   "guest*.version", "guest*.kernel", "guest*_digest"));
}

static bool differs(GTree *facts, GTree *other, const char *name)
{
	return !fact_is_harmless(name) && !facts_agree(facts, other, name) &&
	       (!may_lack(name) ||
		(facts_known(facts, name) && facts_known(other, name)));
}

/*
 * Separate directories or files had nothing to keep them alike. Within one, a run that was
 * resumed may have left the arms on different hosts.
 */
static void check_arms(struct dataset *dataset, const struct cell_data *cell)
{
	const struct cell_data *base = cell_base(cell);
	g_autoptr(GPtrArray) differences = g_ptr_array_new();
	g_autoptr(GTree) both = facts_new();
	const char *name;

	if (!base->good || !cell->good)
		return;
	facts_merge(both, base->facts);
	facts_merge(both, cell->facts);
	for_each_key(name, both)
		if (differs(base->facts, cell->facts, name))
			g_ptr_array_add(differences, (char *)name);
	for_each_item(name, differences) {
		g_autofree char *before = facts_text(base->facts, name);
		g_autofree char *after = facts_text(cell->facts, name);

		if (dataset->directories->len == 1 &&
		    is_intended(differences, name))
			continue;
		if (privacy_lists(name))
			dataset_warn(dataset, "arms_differ",
				     "%s differs: %s in %s, %s in %s", name,
				     before, cell_arm_name(base), after,
				     cell_arm_name(cell));
		else
			dataset_warn(dataset, "arms_differ",
				     "%s differs between %s and %s", name,
				     cell_arm_name(base), cell_arm_name(cell));
	}
}

void circumstances_check(const struct cell_data *cell)
{
	check_hosts(cell->row->dataset, cell->facts);
	if (cell->arm && g_tree_nnodes(cell->facts))
		check_arms(cell->row->dataset, cell);
}
