// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/facts.h"
#include "analysis/sources.h"

/* Patterns: a setting, and the counters that move whenever it has a say. */
static const struct witness {
	const char *setting;
	const char *counters;
	const char *silence;
} witnesses[] = {
	{ "setting*.halt_poll_ns*", "*kvm.halt_attempted_poll",
	  "KVM never polled" },
	{ "setting.sysctl.vm.swappiness", "vmstat.pgscan_*",
	  "the host reclaimed nothing" },
	{ "setting.lru_gen", "vmstat.pgscan_*", "the host reclaimed nothing" },
	{ "setting.swap", "vmstat.*swp*", "the host swapped nothing" },
	{ "setting.module.zswap.*", "vmstat.zswp*",
	  "no page went through zswap" },
	{ "setting.thp", "vmstat.nr_anon_transparent_hugepages",
	  "the host had no transparent huge page" },
	{ "setting.file./sys/kernel/mm/ksm/*", "ksm.pages_sharing",
	  "KSM had merged nothing" },
	{ "setting*.cgroup.cpu.max", "*cgroup.cpu.nr_throttled",
	  "no group was throttled" },
};

/* Whether there are such counters, and all stayed at 0 in every arm. */
static bool is_silent(const struct row *row, const char *pattern)
{
	const struct metric *counter;
	const struct group *group;
	bool found = false;

	for_each_item(counter, row->counters) {
		if (!g_pattern_match_simple(pattern, counter->name))
			continue;
		for_each_item(group, row->groups)
			if (group_summary(group, counter->name).mean > 0)
				return false;
		found = true;
	}
	return found;
}

static bool differs(const struct row *row, const char *fact)
{
	const struct group *base = row->groups->pdata[0], *group;

	for_each_item(group, row->groups)
		if (base->good && group->good &&
		    !facts_agree(base->facts, group->facts, fact))
			return true;
	return false;
}

void idle_knobs_check(struct dataset *dataset, const struct row *row)
{
	g_autoptr(GTree) all = facts_new();
	const struct witness *witness;
	const struct group *group;
	const char *fact;

	if (!row->counters->len)
		return;
	for_each_item(group, row->groups)
		facts_merge(all, group->facts);
	for_each_fact(fact, all)
		for (witness = witnesses;
		     witness < witnesses + ARRAY_SIZE(witnesses); witness++)
			if (g_pattern_match_simple(witness->setting, fact) &&
			    differs(row, fact) &&
			    is_silent(row, witness->counters))
				dataset_warn(
					dataset, "idle_knob",
					"the arms of case '%s' differ in %s, but %s in any window: a difference between them may have another cause",
					row->name, fact + strlen("setting."),
					witness->silence);
}
