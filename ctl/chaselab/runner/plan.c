// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "fleet/work.h"
#include "host/journal.h"
#include "host/survey.h"
#include "image/guest.h"
#include "lib/human.h"
#include "machine/accel.h"
#include "nested/demands.h"
#include "runner/needs.h"
#include "runner/plan.h"
#include "util/argv.h"

/* What each guest adds to a repeat in the nested host, roughly. */
#define NESTED_BOOT_NS 1e10

/* What is planned, and the sums over all cells. */
struct plan {
	const struct experiment *experiment;
	bool nested;
	unsigned int guest_boots;
	double time_ns;
	u64 memory_bytes;
	GPtrArray *lacks;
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
static void print_machine(struct plan *plan, const struct settings *settings)
{
	GError *error = NULL;
	g_autoptr(kernel_t) kernel =
		kernel_find_local(settings->kernel, &error);
	struct guest_image kit = { .kernel = kernel, .kvm = plan->nested };
	g_autoptr(GPtrArray) argv = NULL;
	g_autofree char *line = NULL;
	struct vm_config config;

	if (!kernel && !error) {
		printf("  %-8s %s, to be downloaded from Debian\n", "kernel",
		       settings->kernel ? settings->kernel : "the default");
		return;
	}
	if (!kernel || (!kit.kvm && !accel_choose(kernel, &kit.kvm, &error))) {
		needs_take(plan->lacks, &error);
		return;
	}
	if (!kit.kvm)
		needs_unmet_emulated(settings, plan->lacks);
	config = kit_machine(&kit, settings);
	argv = qemu_command(&config);
	line = argv_quote(STRV(argv));
	print_line("kernel", kernel->release);
	print_line("qemu", line);
}

static void print_fleet(struct plan *plan, const struct settings *settings,
			unsigned int repeats)
{
	struct settings seen = *settings;
	struct needs needs;
	double time_ns;
	u64 cpu;

	if (plan->nested && !CPU_COUNT(&settings->host_cpus))
		for (cpu = 0; cpu < settings->nested_cpus; cpu++)
			CPU_SET(cpu, &seen.host_cpus);
	if (!needs_estimate(&seen, &needs, NULL))
		return;
	time_ns = (double)needs.time_ns;
	if (plan->nested) {
		time_ns += NESTED_BOOT_NS * needs.guests;
		needs.memory_bytes =
			demands_memory_bytes(plan->experiment, settings);
	}
	printf("  %-8s %u, each about %s\n", "repeats", repeats,
	       human_time(time_ns).text);
	printf("  %-8s %u, each with %u vCPUs and %s; placement %s\n", "guests",
	       needs.guests, (unsigned int)settings->vcpus,
	       human_size((double)settings->memory_bytes).text,
	       settings_value(settings, "placement"));
	plan->guest_boots += repeats * needs.guests;
	plan->time_ns += repeats * time_ns;
	plan->memory_bytes = MAX(plan->memory_bytes, needs.memory_bytes);
}

static void print_cell(struct plan *plan, const struct trial *first,
		       unsigned int repeats)
{
	const struct cell *cell = first->cell;
	const struct settings *settings = &cell->settings;
	g_autoptr(GPtrArray) changes = argv_new();
	unsigned int i;

	printf("\ncase %s, arm %s\n", cell->case_name, cell->arm_name);
	print_fleet(plan, settings, repeats);
	if (settings->host_kernel)
		argv_add(changes, "boot the kernel %s", settings->host_kernel);
	survey_changes(settings, changes);
	for (i = 0; i < changes->len; i++)
		print_line("host", changes->pdata[i]);
	print_work(settings, first->seed);
	print_machine(plan, settings);
}

static void check_cell(struct plan *plan, const struct settings *settings)
{
	g_autofree char *warning = needs_memory_warning(settings);

	needs_unmet(plan->experiment, settings, false, plan->lacks);
	if (warning)
		argv_add_once(plan->lacks, "%s", warning);
}

static void print_summary(const struct plan *plan, unsigned int repeats)
{
	const char *const *lack;

	puts("\nIn all");
	printf("  %-8s %u of the fleet, %u of a guest\n", "boots", repeats,
	       plan->guest_boots);
	printf("  %-8s about %s, plus the set-up of the work\n", "time",
	       human_time(plan->time_ns).text);
	printf("  %-8s up to %s\n", "memory",
	       human_size((double)plan->memory_bytes).text);
	puts(plan->lacks->len ? "\nWhat this host lacks" :
				"\nThis host lacks nothing.");
	for (lack = STRV(plan->lacks); *lack; lack++)
		printf("  %s\n", *lack);
}

bool plan_print(const struct experiment *experiment, struct shard shard,
		bool nested, GError **error)
{
	g_autoptr(GArray) schedule = schedule_new(experiment, shard, error);
	g_autoptr(GPtrArray) lacks = argv_new();
	struct plan plan = { .experiment = experiment,
			     .nested = nested,
			     .lacks = lacks };
	unsigned int i, step;

	if (!schedule)
		return false;
	if (!nested && journal_count_dead())
		argv_add(
			lacks,
			"a restore: a killed run's changes count as the host's own here, until 'chaselab restore' or the next run undoes them");
	printf("Experiment %s\n", experiment->name);
	for (i = 0; i < experiment->cell_count; i++) {
		const struct cell *cell = &experiment->cells[i];
		const struct trial *trials = (const void *)schedule->data;
		const struct trial *first = NULL;
		unsigned int repeats = 0;

		for (step = 0; step < schedule->len; step++)
			if (trials[step].cell == cell && !repeats++)
				first = &trials[step];
		if (!first)
			continue;
		needs_note_kernel(&cell->settings);
		print_cell(&plan, first, repeats);
		if (!nested)
			check_cell(&plan, &cell->settings);
	}
	if (nested)
		demands_unmet(experiment, lacks);
	print_summary(&plan, schedule->len);
	return true;
}
