// SPDX-License-Identifier: GPL-2.0-or-later
/* From perf's samples and the guests' kallsyms to profile.json. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/resource.h>

#include <cmocka.h>

#include "run/observe/kallsyms.h"
#include "run/observe/observer.h"
#include "run/observe/summary.h"
#include "unit/support/scratch.h"
#include "util/file.h"
#include "util/json.h"

#define FIRST_BASE 0xffffffff81000000ULL
/* So close that the first guest's symbols would give wrong names, not none. */
#define SECOND_BASE 0xffffffff81000200ULL

#define SLOW_PATH 0x100
#define UNLOCK	  0x300
#define MODULE	  0x3f000000

static const struct profile_facts defaults = {
	.plan = { .event = PERF_PMU_EVENT },
	.elapsed_ns = 1000,
	.vcpu_ns = 4000,
	.threads = { .run_ns = 1500, .delay_ns = 2000 },
	.guest_ns = 600,
};

static char *kallsyms_at(u64 base)
{
	return g_strdup_printf("0000000000000000 A fixed_percpu_data\n"
			       "%llx T kvm_arch_vcpu_ioctl_run\n"
			       "%llx T native_queued_spin_lock_slowpath\n"
			       "%llx T __lock_text_start\n"
			       "%llx T _raw_spin_unlock_irqrestore\n"
			       "%llx T _etext\n"
			       "%llx d table\t[kchase]\n"
			       "%llx t kchase_simple\t[kchase]\n",
			       base, base + SLOW_PATH, base + SLOW_PATH,
			       base + UNLOCK, base + 0x1000,
			       base + MODULE + 0x80, base + MODULE);
}

static GArray *new_samples(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct perf_sample));
}

static void add(GArray *samples, int mode, u32 pid, u64 ms, u64 address)
{
	const struct perf_sample sample = { mode, pid, ms * NSEC_PER_MSEC,
					    .address = address };

	g_array_append_val(samples, sample);
}

static void add_samples(GArray *samples, u32 pid, u64 address, int count)
{
	while (count--)
		add(samples, IN_GUEST, pid, 5250, address);
}

static void resolve(struct tally_guest *guest, u64 base)
{
	g_autofree char *text = kallsyms_at(base);
	FILE *in = fmemopen(text, strlen(text), "r");

	assert_int_equal(symbols_resolve(guest->hits, in), 7);
	fclose(in);
}

/* What the trace gave the next summary. */
static struct profile traced;

static json_object *summarize(GArray *samples, struct profile_facts facts)
{
	struct tally *tally = tally_new();
	const struct perf_sample *sample;
	json_object *profile;

	tally_add_guest(tally, 11)->from_ns = 5 * NSEC_PER_SEC;
	tally_add_guest(tally, 22)->to_ns = 6 * NSEC_PER_SEC;
	tally->host->to_ns = 7 * NSEC_PER_SEC;
	for_each_element(sample, samples)
		tally_addresses(sample, tally);
	resolve(tally->host, FIRST_BASE);
	for_each_element(sample, samples)
		tally_sample(sample, tally);
	resolve(tally->guests->pdata[0], FIRST_BASE);
	resolve(tally->guests->pdata[1], SECOND_BASE);
	profile = summary_new(tally, &facts, &traced);
	profile_clear(&traced);
	traced = (struct profile){};
	tally_free(tally);
	g_array_unref(samples);
	return profile;
}

static void give_exits(double period)
{
	traced.exits = g_array_new(FALSE, FALSE, sizeof(struct counted));
	traced.exit_period = period;
}

static bool warns(json_object *profile, const char *text)
{
	assert_int_equal(json_count(profile, "warning_details"),
			 json_count(profile, "warnings"));
	return strstr(json_pretty(json_get(profile, "warnings")), text);
}

static void expect_entry(json_object *entry, const char *key, const char *name,
			 const char *unit, u64 count)
{
	assert_string_equal(json_get_text(entry, key, ""), name);
	assert_int_equal(json_get_u64(entry, unit, 0), count);
}

static void each_guest_has_its_own_offset(void **state G_GNUC_UNUSED)
{
	GArray *script = new_samples();
	g_autoptr(json_object) profile = NULL;

	give_exits(1);
	add_samples(script, 11, 0x401000, 1);
	add(script, IN_GUEST, 11, 4990, FIRST_BASE + SLOW_PATH);
	add(script, IN_GUEST, 22, 6010, FIRST_BASE + UNLOCK);
	add(script, IN_HOST_KERNEL, 11, 5250, FIRST_BASE + SLOW_PATH);
	add_samples(script, 11, FIRST_BASE + SLOW_PATH, 100);
	add_samples(script, 11, FIRST_BASE + SLOW_PATH + 9, 50);
	add_samples(script, 22, SECOND_BASE + SLOW_PATH + 9, 50);
	add_samples(script, 22, SECOND_BASE + MODULE + 0x7f, 30);
	add_samples(script, 33, FIRST_BASE + SLOW_PATH, 1000);
	profile = summarize(script, defaults);
	assert_int_equal(json_count(profile, "symbols"), 2);
	expect_entry(json_at(profile, "symbols", 0), "name",
		     "native_queued_spin_lock_slowpath", "samples", 200);
	assert_null(json_get(json_at(profile, "symbols", 0), "module"));
	expect_entry(json_at(profile, "symbols", 1), "module", "kchase",
		     "samples", 30);
	assert_int_equal(json_get_u64(profile, "samples", 0), 230);
	assert_int_equal(json_get_u64(profile, "named_samples", 0), 230);
	assert_int_equal(json_get_u64(profile, "user_samples", 0), 1);
	assert_int_equal(json_get_u64(profile, "slow_path_samples", 0), 200);
	assert_int_equal(json_get_u64(profile, "vcpu_time.total_ns", 0), 4000);
	assert_int_equal(json_get_u64(profile, "vcpu_time.halted_ns", 0), 500);
	assert_int_equal(json_count(profile, "warnings"), 0);
}

static void the_host_is_counted_apart(void **state G_GNUC_UNUSED)
{
	g_autoptr(json_object) profile = NULL;
	GArray *script = new_samples();

	add(script, IN_HOST_KERNEL, 11, 5250, FIRST_BASE + UNLOCK);
	add(script, IN_HOST_KERNEL, 33, 6500, FIRST_BASE + UNLOCK + 1);
	add(script, IN_HOST_KERNEL, 33, 6500, FIRST_BASE + 0x2000);
	add(script, IN_HOST_KERNEL, 33, 7010, FIRST_BASE + UNLOCK);
	add(script, IN_HOST_KERNEL, 0, 5250, FIRST_BASE + UNLOCK);
	add_samples(script, 11, FIRST_BASE + SLOW_PATH, 1);
	profile = summarize(script, defaults);
	assert_int_equal(json_get_u64(profile, "samples", 0), 1);
	assert_int_equal(json_get_u64(profile, "host.samples", 0), 3);
	assert_int_equal(json_get_u64(profile, "host.qemu_samples", 0), 1);
	assert_int_equal(json_count(profile, "host.symbols"), 1);
	expect_entry(json_at(profile, "host.symbols", 0), "name",
		     "_raw_spin_unlock_irqrestore", "samples", 2);
	assert_true(warns(profile, "in the host's kernel have a name"));
}

static void unlisted_code_gets_no_name(void **state G_GNUC_UNUSED)
{
	GArray *script = new_samples();
	g_autoptr(json_object) profile = NULL;

	add_samples(script, 11, FIRST_BASE, 94);
	add_samples(script, 11, FIRST_BASE - 1, 1);
	add_samples(script, 11, FIRST_BASE + 0x1001, 2);
	add_samples(script, 11, FIRST_BASE + MODULE + 0x80, 2);
	add_samples(script, 11, FIRST_BASE + MODULE + 0x100000, 1);
	profile = summarize(script, defaults);
	assert_int_equal(json_get_u64(profile, "named_samples", 0), 94);
	assert_true(warns(profile, "under 95% of the samples have a name"));
	assert_true(warns(profile, "shares are rough"));
}

static void zeroed_addresses_are_explained(void **state G_GNUC_UNUSED)
{
	char zeroed[] = "0000000000000000 T _text\n0000000000000000 t x\n";
	FILE *in = fmemopen(zeroed, strlen(zeroed), "r");
	g_autoptr(GArray) hits = hits_new();
	GArray *script = new_samples();
	struct profile_facts facts = defaults;
	g_autoptr(json_object) profile = NULL;

	assert_int_equal(symbols_resolve(hits, in), 0);
	fclose(in);
	facts.without_symbols = 1;
	add_samples(script, 11, 0xffff800000001000, 5);
	profile = summarize(script, facts);
	assert_true(warns(profile, "kptr_restrict"));
}

static void mapping_symbols_name_nothing(void **state G_GNUC_UNUSED)
{
	char listed[] = "ffff800079a00000 t $x\t[kchase]\n"
			"ffff800079a00000 t spin\t[kchase]\n"
			"ffff800079a00040 t $d\t[kchase]\n"
			"ffff800079a00048 t $x\t[kchase]\n";
	FILE *in = fmemopen(listed, strlen(listed), "r");
	struct hit two[] = { { .address = 0xffff800079a00008 },
			     { .address = 0xffff800079a00050 } };
	g_autoptr(GArray) hits = g_array_append_vals(hits_new(), two, 2);
	const struct hit *hit;

	symbols_resolve(hits, in);
	fclose(in);
	for_each_element(hit, hits)
		assert_string_equal(hit->symbol, "spin\tkchase");
}

static void the_mark_of_a_timer(void **state G_GNUC_UNUSED)
{
	GArray *peaked = new_samples(), *spread = new_samples();
	struct profile_facts facts = defaults;
	g_autoptr(json_object) marked = NULL;
	g_autoptr(json_object) plain = NULL;
	int i;

	add_samples(peaked, 11, FIRST_BASE + UNLOCK + 5, 84);
	add_samples(peaked, 11, FIRST_BASE, 16);
	for (i = 0; i < 10; i++)
		add_samples(spread, 11, FIRST_BASE + UNLOCK + i, 10);
	marked = summarize(peaked, facts);
	facts.plan.event = PERF_TIMER_EVENT;
	plain = summarize(spread, facts);
	assert_true(warns(marked,
			  "one instruction of _raw_spin_unlock_irqrestore"));
	assert_false(warns(marked, "no PMU"));
	assert_false(warns(plain, "one instruction"));
	assert_true(warns(plain, "no PMU"));
}

static void add_stack(GArray *samples, const u64 *callers, size_t depth)
{
	add(samples, IN_HOST_KERNEL, 33, 5250, FIRST_BASE + UNLOCK);
	g_array_index(samples, struct perf_sample, samples->len - 1).callers =
		callers;
	g_array_index(samples, struct perf_sample, samples->len - 1).depth =
		depth;
}

/* The first caller's return address is the start of the next function. */
static void stacks_are_folded_from_the_root(void **state G_GNUC_UNUSED)
{
	static const u64 callers[] = { FIRST_BASE + UNLOCK,
				       FIRST_BASE + MODULE + 9, 5 };
	g_autoptr(json_object) profile = NULL;
	GArray *script = new_samples();

	add_stack(script, callers, 2);
	add_stack(script, callers, 2);
	add_stack(script, callers, 3);
	profile = summarize(script, defaults);
	expect_entry(
		json_at(profile, "host.stacks", 0), "stack",
		"kchase_simple;native_queued_spin_lock_slowpath;_raw_spin_unlock_irqrestore",
		"samples", 2);
	assert_true(g_str_has_prefix(
		json_get_text(json_at(profile, "host.stacks", 1), "stack", ""),
		"[unknown];kchase_simple;"));
	assert_int_equal(json_count(profile, "host.symbols"), 1);
}

static void
a_long_run_keeps_few_stacks_and_all_samples(void **state G_GNUC_UNUSED)
{
	static u64 callers[1 << 12][12];
	g_autoptr(json_object) profile = NULL;
	GArray *script = new_samples();

	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		for (size_t bit = 0; bit < ARRAY_SIZE(callers[i]); bit++)
			callers[i][bit] =
				FIRST_BASE + 1 + (i >> bit & 1) * MODULE;
		add_stack(script, callers[i], ARRAY_SIZE(callers[i]));
	}
	profile = summarize(script, defaults);
	assert_int_equal(json_count(profile, "host.stacks"), 1001);
	expect_entry(json_at(profile, "host.stacks", 1000), "stack",
		     STACK_OTHERS, "samples", ARRAY_SIZE(callers) - 1000);
}

static void arm64_gets_kvms_time_back_from_the_guest(void **state G_GNUC_UNUSED)
{
	g_autoptr(json_object) profile = NULL;
	GArray *script = new_samples();

	add_samples(script, 11, FIRST_BASE + SLOW_PATH, 2);
	g_array_index(script, struct perf_sample, 0).host_pc = FIRST_BASE + 8;
	g_array_index(script, struct perf_sample, 1).host_pc =
		FIRST_BASE + MODULE;
	profile = summarize(script, defaults);
	assert_int_equal(json_get_u64(profile, "samples", 0), 1);
	expect_entry(json_at(profile, "host.stacks", 0), "stack",
		     "[KVM_RUN];kchase_simple", "samples", 1);
	assert_int_equal(json_get_u64(profile, "host.qemu_samples", 0), 1);
}

static void lost_exits_are_told_of(void **state G_GNUC_UNUSED)
{
	g_autoptr(json_object) profile = NULL;

	give_exits(1.5);
	profile = summarize(new_samples(), defaults);
	assert_true(warns(profile, "counts are scaled up"));
}

static void untraced_is_null(void **state G_GNUC_UNUSED)
{
	struct profile_facts facts = defaults;
	g_autoptr(json_object) profile = NULL;

	facts.threads.delay_ns = SAMPLE_UNKNOWN;
	profile = summarize(new_samples(), facts);
	assert_null(json_get(profile, "exits"));
	assert_null(json_get(profile, "pause_exits"));
	assert_null(json_get(profile, "ple_window"));
	assert_null(json_get(profile, "vcpu_time"));
	assert_true(warns(profile, "exits were not traced"));
}

static void halt_polling_counts_as_halted(void **state G_GNUC_UNUSED)
{
	struct profile_facts facts = defaults;
	g_autoptr(json_object) known = NULL;
	g_autoptr(json_object) unknown = NULL;

	facts.halt_poll_ns = 700;
	known = summarize(new_samples(), facts);
	assert_int_equal(json_get_u64(known, "vcpu_time.halted_ns", 0), 1200);
	assert_int_equal(json_get_u64(known, "vcpu_time.in_host_ns", 0), 200);
	assert_false(warns(known, "halt polling"));
	facts.halt_poll_ns = SAMPLE_UNKNOWN;
	facts.guest_ns = SAMPLE_UNKNOWN;
	unknown = summarize(new_samples(), facts);
	assert_int_equal(json_get_u64(unknown, "vcpu_time.halted_ns", 0), 500);
	assert_null(json_get(unknown, "vcpu_time.in_host_ns"));
	assert_true(warns(unknown, "halt polling"));
}

static void a_guest_cannot_fill_memory(void **state G_GNUC_UNUSED)
{
	GArray *script = new_samples();
	g_autoptr(json_object) profile = NULL;
	int i;

	for (i = 0; i < TALLY_MAX_ADDRESSES + 10; i++)
		add_samples(script, 11, 0xffff800000000000 + i, 1);
	profile = summarize(script, defaults);
	assert_int_equal(json_get_u64(profile, "samples", 0),
			 TALLY_MAX_ADDRESSES + 10);
	assert_true(warns(profile, "too many different addresses"));
}

static void long_runs_are_thinned(void **state G_GNUC_UNUSED)
{
	struct perf_plan plan;

	perf_plan_rate(&plan, NSEC_PER_SEC / 10);
	assert_int_equal(plan.frequency_hz, 997);
	perf_plan_rate(&plan, NSEC_PER_SEC * 4 * 3600);
	assert_in_range(plan.frequency_hz, 1, 69);
}

/* A perf that leaves its arguments in perf.args, starts, and then dies. */
static int fake_perf(void **state)
{
	char *dir = scratch_new();
	g_autofree char *perf = g_build_filename(dir, "perf", NULL);

	assert_true(g_file_set_contents_full(
		perf,
		"#!/bin/sh\necho \"$@\" >\"$0.args\"\necho out of room\n"
		"read -r _ <&4\necho ack >&5\nexit 1\n",
		-1, G_FILE_SET_CONTENTS_NONE, 0755, NULL));
	g_setenv("PATH", dir, true);
	*state = dir;
	return 0;
}

static int remove_perf(void **state)
{
	g_setenv("PATH", "/usr/bin:/bin", true);
	scratch_free(*state);
	return 0;
}

static void cycles_have_a_fixed_period(void **state)
{
	struct perf_plan plan = { .event = PERF_PMU_EVENT,
				  .frequency_hz = 300 };
	g_autofree char *path = g_build_filename(*state, "perf.args", NULL);
	g_autofree char *args = NULL;

	perf_free(perf_start(&plan, NULL));
	assert_true(g_file_get_contents(path, &args, NULL, NULL));
	assert_non_null(strstr(args, " -e cycles/period=10000000/"));
	perf_plan_fell_back(&plan);
	assert_string_equal(plan.event, PERF_TIMER_EVENT);
	assert_int_equal(plan.frequency_hz, 100);
}

static void a_repeat_outlives_its_perf(void **state G_GNUC_UNUSED)
{
	const struct settings settings = { .vcpus = 1 };
	const struct observed guests = { .settings = &settings,
					 .profile = &traced,
					 .kvm = true,
					 .vcpus = 1 };
	g_autoptr(json_object) warnings = json_object_new_array();
	struct observer *profiler = profiler_new(true, NULL);
	struct repeat_outcome outcome = { .warnings = warnings };

	assert_true(profiler->ready(profiler, &guests, NULL));
	assert_true(profiler->finish(profiler, NULL, &outcome, NULL));
	assert_int_equal(json_count(warnings, ""), 1);
	assert_non_null(strstr(json_pretty(warnings), "out of room"));
	assert_non_null(strstr(json_pretty(warnings), "no_profile"));
	profiler->end(profiler);
	profiler_free(profiler);
}

static void blame(void *blamed, unsigned int guest G_GNUC_UNUSED,
		  const char *what G_GNUC_UNUSED)
{
	*(bool *)blamed = true;
}

static void
symbols_that_cannot_be_kept_end_no_repeat(void **state G_GNUC_UNUSED)
{
	bool blamed = false;
	const struct observed guests = { .count = 1,
					 .blame = blame,
					 .data = &blamed };
	struct rlimit usual, none = {};
	struct kallsyms *symbols;

	getrlimit(RLIMIT_NOFILE, &usual);
	none.rlim_max = usual.rlim_max;
	setrlimit(RLIMIT_NOFILE, &none);
	symbols = kallsyms_fetch(&guests);
	setrlimit(RLIMIT_NOFILE, &usual);
	assert_non_null(kallsyms_trouble(symbols));
	assert_false(blamed);
	kallsyms_free(symbols);
}

#define PERF_TEST(name) \
	cmocka_unit_test_setup_teardown(name, fake_perf, remove_perf)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_guest_has_its_own_offset),
		cmocka_unit_test(the_host_is_counted_apart),
		cmocka_unit_test(unlisted_code_gets_no_name),
		cmocka_unit_test(zeroed_addresses_are_explained),
		cmocka_unit_test(mapping_symbols_name_nothing),
		cmocka_unit_test(the_mark_of_a_timer),
		cmocka_unit_test(stacks_are_folded_from_the_root),
		cmocka_unit_test(a_long_run_keeps_few_stacks_and_all_samples),
		cmocka_unit_test(arm64_gets_kvms_time_back_from_the_guest),
		cmocka_unit_test(lost_exits_are_told_of),
		cmocka_unit_test(untraced_is_null),
		cmocka_unit_test(halt_polling_counts_as_halted),
		cmocka_unit_test(a_guest_cannot_fill_memory),
		cmocka_unit_test(long_runs_are_thinned),
		cmocka_unit_test(symbols_that_cannot_be_kept_end_no_repeat),
		PERF_TEST(cycles_have_a_fixed_period),
		PERF_TEST(a_repeat_outlives_its_perf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
