// SPDX-License-Identifier: GPL-2.0-or-later
/* The survey's plan and its findings, for made-up machines and figures. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>

#include "chasectl/survey/survey.h"
#include "lib/survey_args.h"

#define MS  1000000ULL
#define MIB (1ULL << 20)

static const struct kchase_environment guest = {
	.machine = "x86_64",
	.cpus = 2,
	.cores = 2,
	.llcs = 1,
	.llc_bytes = 32 * MIB,
	.hypervisor = "kvm",
	.clock = "monotonic",
	.clocksource = "kvm-clock",
	.clock_cost_ns = 25,
	.clock_resolution_ns = 20,
	.clock_coherent = true,
	.lock_mode = "pv",
};

static const struct evidence quiet = { .steal_pct = 0.4,
				       .stopped_pct = 0.1,
				       .stall_pct = 3 };

/* The screen has two lines of 78 for each, and breaks them at a space. */
static void take(const char *code, const char *text, void *all)
{
	const char *space = strlen(text) > 78 ? memrchr(text, ' ', 79) : text;

	assert_in_range(strlen(space), 1, 79);
	g_string_append_printf(all, "%s%s", ((GString *)all)->len ? " " : "",
			       code);
	if (strstr(text, "cpu.max"))
		g_string_append(all, "(quota)");
}

static void expect(struct kchase_environment machine, struct evidence seen,
		   const char *codes)
{
	g_autoptr(GString) all = g_string_new(NULL);

	findings_list(&machine, &seen, take, all);
	assert_string_equal(all->str, codes);
}

static void each_cause_is_found_as_what_it_is(void **state G_GNUC_UNUSED)
{
	expect(guest, quiet, "");
	expect(guest, (struct evidence){ NAN, NAN, NAN, NAN, 0, false }, "");
	expect(guest, (struct evidence){ .steal_pct = 100, .stopped_pct = 100 },
	       "preempted");
	expect(guest, (struct evidence){ .steal_pct = NAN, .stopped_pct = 100 },
	       "preempted");
	expect(guest,
	       (struct evidence){ .stopped_pct = 100, .pause_period_ns = 1e8 },
	       "preempted(quota)");
	expect(guest, (struct evidence){ .stall_pct = 100, .confirmed = true },
	       "memory_stalls");
	expect(guest, (struct evidence){ .stall_pct = 100 }, "");
	expect(guest, (struct evidence){ .steal_pct = NAN, .tasks_pct = 100 },
	       "busy_guest");
}

static void nothing_is_claimed_against_the_figures(void **state G_GNUC_UNUSED)
{
	struct kchase_environment metal = guest;

	/* The host says that it withheld nothing. */
	expect(guest, (struct evidence){ .steal_pct = 0, .stopped_pct = 30 },
	       "");
	strcpy(metal.hypervisor, "none");
	expect(metal, (struct evidence){ .steal_pct = NAN, .stopped_pct = 30 },
	       "");
}

static void spinlocks_matter_only_under_preemption(void **state G_GNUC_UNUSED)
{
	const struct evidence shared = { .steal_pct = 50 };
	struct kchase_environment machine = guest;

	strcpy(machine.lock_mode, "native");
	expect(machine, quiet, "");
	expect(machine, shared, "preempted no_pv_spinlocks");
	strcpy(machine.lock_mode, KCHASE_UNFAIR_MODE);
	expect(machine, shared, "preempted no_pv_spinlocks");
	machine.cpus = 1;
	expect(machine, shared, "preempted");
}

static void a_slow_clock_is_named(void **state G_GNUC_UNUSED)
{
	struct kchase_environment machine = guest;

	strcpy(machine.clocksource, "hyperv_clocksource_msr");
	machine.clock_cost_ns = 1800;
	expect(machine, quiet, "slow_clock");
	strcpy(machine.clocksource, "jiffies");
	machine.clock_cost_ns = 9;
	machine.clock_coherent = false;
	expect(machine, quiet, "slow_clock");
}

/* Pauses of @length_ms end each @period_ms, give or take @slack_ms, among short gaps. */
static double period_of(u64 length_ms, u64 period_ms, u64 slack_ms)
{
	struct kchase_gap gaps[40] = {};
	u64 seed = 3, i;

	for (i = 0; i < ARRAY_SIZE(gaps); i += 2) {
		gaps[i].start_ns = (1000 + i / 2 * period_ms) * MS;
		gaps[i].length_ns = 9000;
		gaps[i + 1].start_ns =
			gaps[i].start_ns + 1 +
			kchase_random_below(&seed, slack_ms * MS);
		gaps[i + 1].length_ns = length_ms * MS;
	}
	return survey_period_ns(gaps, ARRAY_SIZE(gaps)) / MS;
}

static void only_a_quota_has_a_long_and_even_period(void **state G_GNUC_UNUSED)
{
	assert_float_equal(period_of(50, 100, 4), 100, 4);
	assert_float_equal(period_of(4, 8, 0), 0, 0);
	assert_float_equal(period_of(16, 32, 0), 0, 0);
	assert_float_equal(period_of(20, 100, 70), 0, 0);
	assert_float_equal(survey_period_ns(NULL, 0), 0, 0);
}

static u64 planned_on(struct kchase_environment machine, u64 available_bytes)
{
	static struct kchase_spec spec;
	static struct survey survey;
	struct kchase_error error;
	u64 ns = 0;
	int id;

	survey = (struct survey){ .environment = machine,
				  .available_bytes = available_bytes,
				  .caches = { 3,
					      { { 1, 48 << 10 },
						{ 2, MIB },
						{ 3, machine.llc_bytes } } } };
	assert_int_equal(survey_args_parse(0, NULL, &survey.knobs, &error), 0);
	survey_settle(&survey);
	for (id = 0; id < NR_STEPS; id++) {
		if (survey_plan(&survey, id, &spec))
			continue;
		assert_int_equal(kchase_spec_settle(&spec, &error), 0);
		assert_true(kchase_job_bytes(spec.jobs) < available_bytes);
		ns += KNOB(&spec.options, DURATION) +
		      KNOB(&spec.options, WARMUP);
	}
	return ns;
}

static void
its_jobs_fit_and_take_no_longer_on_a_large_machine(void **state G_GNUC_UNUSED)
{
	struct kchase_environment large = guest;

	large.cpus = 64;
	large.llc_bytes = 320 * MIB;
	assert_in_range(planned_on(guest, 40 * MIB), 10000 * MS,
			survey_planned_ns());
	assert_int_equal(planned_on(large, 200000 * MIB),
			 planned_on(guest, 800 * MIB));
	assert_in_range(survey_planned_ns(), 0, 20000 * MS);
}

static void the_lines_leave_room_for_every_finding(void **state G_GNUC_UNUSED)
{
	size_t lines = 0;

	while (survey_lines[lines].name)
		assert_in_range(strlen(survey_lines[lines++].label), 1, 26);
	/* Two lines of heading, and an empty one before five findings. */
	assert_in_range(2 + lines + 1 + 10, 30, 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cause_is_found_as_what_it_is),
		cmocka_unit_test(nothing_is_claimed_against_the_figures),
		cmocka_unit_test(spinlocks_matter_only_under_preemption),
		cmocka_unit_test(a_slow_clock_is_named),
		cmocka_unit_test(only_a_quota_has_a_long_and_even_period),
		cmocka_unit_test(
			its_jobs_fit_and_take_no_longer_on_a_large_machine),
		cmocka_unit_test(the_lines_leave_room_for_every_finding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
