// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/units.h>

#include "host/describe.h"
#include "host/params.h"
#include "host/ple.h"
#include "image/guest.h"
#include "lib/human.h"
#include "nested/demands.h"
#include "nested/nested.h"
#include "runner/needs.h"
#include "util/error.h"

/* A QEMU's own memory, and its share of page tables and of the initramfs. */
#define GUEST_OVERHEAD_BYTES (96ULL << 20)

static u64 cell_memory_bytes(const struct settings *settings)
{
	u64 guests = settings_guests(settings, settings->nested_cpus, NULL);

	/* zram needs no more: what it holds has left a guest's memory. */
	return NESTED_BASE_BYTES +
	       guests * (settings->memory_bytes + GUEST_OVERHEAD_BYTES);
}

u64 demands_memory_bytes(const struct experiment *experiment,
			 const struct settings *settings)
{
	u64 most = 0;
	unsigned int i;

	if (settings->nested_memory_bytes)
		return settings->nested_memory_bytes;
	for (i = 0; i < experiment->cell_count; i++) {
		const struct settings *other = &experiment->cells[i].settings;

		if (!other->nested_memory_bytes)
			most = MAX(most, cell_memory_bytes(other));
	}
	return most;
}

static bool check_memory(const struct experiment *experiment,
			 const struct settings *settings, GError **error)
{
	u64 bytes = demands_memory_bytes(experiment, settings);

	if (bytes > describe_memory_bytes())
		return lab_fail(
			error,
			"the nested host needs %s of memory, and this machine has %s; use fewer or smaller guests, or set nested_memory",
			human_size((double)bytes).text,
			human_size((double)describe_memory_bytes()).text);
	return true;
}

static bool check_cpus(const struct settings *settings, GError **error)
{
	unsigned int cpu;

	for (cpu = settings->nested_cpus; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &settings->host_cpus))
			return lab_fail(
				error,
				"host_cpus has CPU %u, and nested_cpus is %llu",
				cpu, settings->nested_cpus);
	return settings_guests(settings, settings->nested_cpus, error);
}

static bool check_knob(const struct host_setting *setting, GError **error)
{
	struct param param;

	if (param_resolve(setting, &param) && ple_module_of(param.name))
		return lab_fail(
			error,
			"%s: the nested host has no pause-loop exiting, as QEMU emulates none; use bare metal",
			setting->name);
	if (!strcmp(setting->name, "swap") && setting->value[0] == '/')
		return lab_fail(
			error,
			"swap: the nested host has no disks; use zram:SIZE");
	return true;
}

static void check_cell(const struct experiment *experiment,
		       const struct settings *settings, GPtrArray *lacks)
{
	GError *error = NULL;
	unsigned int i;

	for (i = 0; i < settings->host->len; i++) {
		check_knob(&g_array_index(settings->host, struct host_setting,
					  i),
			   &error);
		needs_take(lacks, &error);
	}
	check_cpus(settings, &error);
	needs_take(lacks, &error);
	check_memory(experiment, settings, &error);
	needs_take(lacks, &error);
	guest_image_check_command(experiment, settings, &error);
	if (!error && settings->share &&
	    !g_file_test(settings->share, G_FILE_TEST_IS_DIR))
		lab_fail(&error, "the share %s is not a folder",
			 settings->share);
	needs_take(lacks, &error);
}

void demands_unmet(const struct experiment *experiment, GPtrArray *lacks)
{
	GError *error = NULL;
	unsigned int i;

	if (nested_check(&error) &&
	    !g_file_test(experiment->path, G_FILE_TEST_IS_REGULAR))
		lab_fail(
			&error,
			"the nested host reads %s again, so it must be a plain file",
			experiment->path);
	needs_take(lacks, &error);
	for (i = 0; i < experiment->cell_count; i++)
		check_cell(experiment, &experiment->cells[i].settings, lacks);
}
