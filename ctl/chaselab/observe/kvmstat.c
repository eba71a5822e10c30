// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/counters.h"
#include "host/sysfs.h"
#include "observe/kvmstat.h"
#include "util/json.h"

char *kvmstat_find(pid_t pid)
{
	g_autofree char *prefix = g_strdup_printf("%d-", pid);
	g_autofree char *top = sysfs_path(KVMSTAT_DIR);
	g_auto(GStrv) names = sysfs_list(KVMSTAT_DIR);
	char **name;

	for (name = names; *name; name++)
		if (g_str_has_prefix(*name, prefix))
			return g_build_filename(top, *name, NULL);
	return NULL;
}

/* Histograms show only one bucket here, and the other walks every page. */
static bool is_statistic(const char *name)
{
	return !g_str_has_suffix(name, "_hist") &&
	       !g_str_has_prefix(name, "vcpu") &&
	       strcmp(name, "mmu_rmaps_stat") != 0;
}

json_object *kvmstat_read(const char *dir)
{
	g_autoptr(GDir) files = dir ? g_dir_open(dir, 0, NULL) : NULL;
	json_object *stats = NULL;
	const char *name;

	while (files && (name = g_dir_read_name(files))) {
		u64 value = is_statistic(name) ? counter_file(dir, name) :
						 SAMPLE_UNKNOWN;

		if (value == SAMPLE_UNKNOWN)
			continue;
		if (!stats)
			stats = json_object_new_object();
		json_set_u64(stats, name, value);
	}
	return stats;
}

static bool is_peak(const char *name)
{
	return g_str_has_prefix(name, "max_");
}

/* debugfs does not tell; these are the kernel's STATS_DESC_I* on x86. */
static bool is_gauge(const char *name)
{
	static const char *const names[] = { "blocking", "guest_mode",
					     "mmu_unsync", "nx_lpage_splits",
					     NULL };

	return is_peak(name) || g_str_has_prefix(name, "pages_") ||
	       g_strv_contains(names, name);
}

json_object *kvmstat_between(json_object *first, json_object *last)
{
	struct json_object_iter it;
	json_object *stats;

	if (!first || !last)
		return NULL;
	stats = json_object_new_object();
	json_object_object_foreachC(last, it) {
		u64 value = json_object_get_uint64(it.val);

		if (!is_gauge(it.key))
			value = counter_difference(
				value,
				json_get_u64(first, it.key, SAMPLE_UNKNOWN));
		if (value != SAMPLE_UNKNOWN)
			json_set_u64(stats, it.key, value);
	}
	return stats;
}

void kvmstat_add(json_object *fleet, json_object *vm)
{
	struct json_object_iter it;

	json_object_object_foreachC(vm, it) {
		u64 value = json_object_get_uint64(it.val);
		u64 so_far = json_get_u64(fleet, it.key, 0);

		json_set_u64(fleet, it.key,
			     is_peak(it.key) ? MAX(so_far, value) :
					       so_far + value);
	}
}
