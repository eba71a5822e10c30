// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/event.h"
#include "host/attribute.h"
#include "host/cpus.h"
#include "host/hugetlb.h"
#include "host/sysfs.h"
#include "util/error.h"

static char *path_of(const struct settings *group, const char *file)
{
	return g_strdup_printf("/sys/kernel/mm/hugepages/hugepages-%llukB/%s",
			       group->hugepage_bytes >> 10, file);
}

static u64 read_count(const struct settings *group, const char *file)
{
	g_autofree char *path = path_of(group, file), *text = sysfs_read(path);

	return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

/* Of the size that @sized has. A migration's second QEMU needs as many again. */
static u64 pages_short(const struct settings *cell,
		       const struct settings *sized)
{
	const struct settings *group;
	u64 wanted = 0, spare;
	cpu_set_t cpus;

	if (!sized->hugepage_bytes)
		return 0;
	cpus_available(&cpus);
	for_each_group(group, cell)
		if (group->hugepage_bytes == sized->hugepage_bytes)
			wanted +=
				settings_guests(group, CPU_COUNT(&cpus), NULL) *
				(group->memory_bytes / group->hugepage_bytes) *
				(1 + events_include(group, EVENT_MIGRATE));
	spare = read_count(sized, "free_hugepages") -
		read_count(sized, "resv_hugepages");
	return wanted - MIN(wanted, spare);
}

bool hugetlb_check(const struct settings *cell, GError **error)
{
	const struct settings *group;

	for_each_group(group, cell) {
		g_autofree char *path = path_of(group, "nr_hugepages");

		if (group->hugepage_bytes && !sysfs_exists(path))
			return lab_fail(error,
					"this host has no hugetlb pages of %s",
					settings_value(group, "hugepages"));
		if (pages_short(cell, group) &&
		    !sysfs_check_writable(path, error))
			return false;
	}
	return true;
}

bool hugetlb_is_short(const struct settings *cell)
{
	const struct settings *group;

	for_each_group(group, cell)
		if (pages_short(cell, group))
			return true;
	return false;
}

bool hugetlb_reserve(const struct settings *cell, struct journal *journal,
		     GError **error)
{
	const struct settings *group;

	for_each_group(group, cell) {
		u64 more = pages_short(cell, group);
		g_autofree char *path = path_of(group, "nr_hugepages");
		g_autofree char *total = g_strdup_printf(
			"%llu", read_count(group, "nr_hugepages") + more);

		if (more && !(attribute_write(journal, path, total, error) &&
			      attribute_holds(path, total, error))) {
			g_prefix_error(
				error,
				"hugepages: too little memory is free, or it is too fragmented: ");
			return false;
		}
	}
	return true;
}
