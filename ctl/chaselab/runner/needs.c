// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "fleet/fleet.h"
#include "fleet/placement.h"
#include "host/cpus.h"
#include "host/survey.h"
#include "lib/human.h"
#include "machine/share.h"
#include "runner/needs.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

/* Rough figures of an emulated guest. With KVM both are smaller. */
#define QEMU_BYTES (100ULL << 20)
#define BOOT_S	   6

/* Sockets, console, output and symbols. */
#define FILES_PER_GUEST	 16
#define FILES_OF_OUR_OWN 64

bool needs_estimate(const struct settings *settings, struct needs *needs,
		    GError **error)
{
	unsigned int at_once = fleet_boots_at_once(settings);

	needs->guests = placement_guests(settings, error);
	needs->memory_bytes =
		needs->guests * (settings->memory_bytes + QEMU_BYTES);
	needs->time_ns =
		SECONDS(BOOT_S) * ((needs->guests + at_once - 1) / at_once) +
		(settings->job ? settings->warmup_ns : 0) +
		settings->duration_ns;
	return needs->guests;
}

void needs_take(GPtrArray *lacks, GError **error)
{
	if (*error)
		argv_add_once(lacks, "%s", (*error)->message);
	g_clear_error(error);
}

static void check_share(const char *share, GPtrArray *lacks)
{
	GError *error = NULL;

	g_free(share_find_daemon(&error));
	needs_take(lacks, &error);
	if (!g_file_test(share, G_FILE_TEST_IS_DIR))
		argv_add_once(lacks, "the share %s is not a folder", share);
}

void needs_unmet(const struct experiment *experiment,
		 const struct settings *settings, bool nested, GPtrArray *lacks)
{
	GError *error = NULL;
	unsigned int guests = placement_guests(settings, &error);
	u64 files = guests * FILES_PER_GUEST + FILES_OF_OUR_OWN;
	struct rlimit limit = {};

	needs_take(lacks, &error);
	getrlimit(RLIMIT_NOFILE, &limit);
	if (files > limit.rlim_max)
		argv_add_once(lacks,
			      "%u guests need %llu open files: raise ulimit -n",
			      guests, (unsigned long long)files);
	if (CPU_COUNT(&settings->host_cpus))
		cpus_check(&settings->host_cpus, &error);
	needs_take(lacks, &error);
	placement_check(settings, guests, &error);
	needs_take(lacks, &error);
	guest_image_check_command(experiment, settings, &error);
	needs_take(lacks, &error);
	if (settings->share)
		check_share(settings->share, lacks);
	if (!nested &&
	    (settings->host_kernel || settings->nested_memory_bytes ||
	     settings->nested_cpus !=
		     experiment->cells[0].settings.nested_cpus))
		argv_add_once(
			lacks,
			"a choice of host_kernel, nested_cpus or nested_memory needs --nested");
	survey_lacks(settings, lacks);
}

void needs_unmet_machine(const struct guest_image *kit,
			 const struct settings *settings, GPtrArray *lacks)
{
	const struct vm_config machine = kit_machine(kit, settings);
	GError *error = NULL;

	vm_check_memory(&machine, &error);
	needs_take(lacks, &error);
}

void needs_unmet_emulated(const struct settings *settings, GPtrArray *lacks)
{
	const char *name = survey_needs_kvm(settings);

	if (name)
		argv_add_once(lacks,
			      "%s acts on KVM, and guests here are emulated",
			      name);
}

char *needs_memory_warning(const struct settings *settings)
{
	struct sysinfo host = {};
	struct needs needs;
	double room;

	if (!needs_estimate(settings, &needs, NULL) || sysinfo(&host))
		return NULL;
	room = ((double)host.totalram + (double)host.totalswap) * host.mem_unit;
	if ((double)needs.memory_bytes <= room)
		return NULL;
	return g_strdup_printf(
		"the fleet may touch %s of memory, and this host has %s with its present swap",
		human_size((double)needs.memory_bytes).text,
		human_size(room).text);
}

void needs_note_kernel(const struct settings *settings)
{
	g_autoptr(kernel_t) kernel = kernel_find_local(settings->kernel, NULL);
	static bool told;

	if (told || !kernel || !kernel->follows_host)
		return;
	note("the guests boot this host's running kernel, %s: to compare host kernels, hold theirs still with a line such as 'kernel = 6.12'",
	     kernel->release);
	told = true;
}
