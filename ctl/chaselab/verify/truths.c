// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The bounds are wide. They are to tell a figure that is wrong in kind, and to
 * hold on hardware and in an emulator alike. A missing figure is NAN, and fails.
 */
#include <math.h>
#include <unistd.h>

#include "compare/analysis/figures.h"
#include "run/host/module.h"
#include "run/host/traits.h"
#include "lib/human.h"
#include "util/array.h"
#include "verify/truth.h"

static double figure(const struct evidence *evidence, unsigned int row,
		     const char *name)
{
	const struct figure *each;

	for_each_element(each, evidence->figures[row])
		if (!strcmp(each->metric.name, name))
			return each->value;
	return NAN;
}

static struct human percent(double share)
{
	struct human out = { "n/a" };

	if (!isnan(share))
		snprintf(out.text, sizeof(out.text), "%.0f%%", share);
	return out;
}

static bool judge_gap(const struct evidence *evidence, GString *seen)
{
	double frozen_ns = (double)evidence->freezer.frozen_ns;
	double gap_ns = figure(evidence, 0, "max_gap_ns");

	g_string_printf(seen, "frozen for %s; longest gap %s",
			human_time(frozen_ns).text, human_time(gap_ns).text);
	return gap_ns > 0.8 * frozen_ns && gap_ns < 1.5 * frozen_ns;
}

static bool judge_steal(const struct evidence *evidence, GString *seen)
{
	double steal = figure(evidence, 0, "steal_pct");
	double lost = figure(evidence, 0, "holder_lost_pct");

	g_string_printf(
		seen,
		"steal %s; the lock's holder was off its CPU for %s of the time",
		percent(steal).text, percent(lost).text);
	/* What a busy machine takes from an emulated host is lost, but is no steal. */
	return steal > 30 && lost > 30 && lost > steal - 25 &&
	       (lost < steal + 25 || host_traits()->nested);
}

/* An arena of four times this host's last-level cache, or more. */
static const char *cache_lines(void)
{
#define CACHE_LINES(memory, size)                                          \
	"[case small]\njob = chase -m 16k\n[case large]\nmemory = " memory \
	"\njob = chase -m " size "\n"

	long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);

	if (bytes <= 16L << 20)
		return CACHE_LINES("256m", "64m");
	if (bytes <= 128L << 20)
		return CACHE_LINES("768m", "512m");
	return CACHE_LINES("2560m", "2g");
}

static bool judge_cache(const struct evidence *evidence, GString *seen)
{
	double near_ns = figure(evidence, 0, "ns_per_op");
	double far_ns = figure(evidence, 1, "ns_per_op");

	g_string_printf(seen,
			"a load takes %s in 16 KiB, and %s past the cache",
			human_time(near_ns).text, human_time(far_ns).text);
	return far_ns > 2 * near_ns;
}

/* With both vCPUs on one CPU, no call can be answered without an exit. */
static bool judge_exits(const struct evidence *evidence, GString *seen)
{
	double exits = figure(evidence, 0, "exits_per_s");
	double calls = figure(evidence, 0, "ops_per_s");

	g_string_printf(seen, "%.0f exits a second, for %.0f calls", exits,
			calls);
	return calls > 0 && exits > 0.8 * calls;
}

static bool judge_exit(const struct evidence *evidence, GString *seen)
{
	double each = figure(evidence, 0, "exits_per_s") /
		      figure(evidence, 0, "ops_per_s");

	g_string_printf(seen, "%.2f exits for each hypercall", each);
	return each > 0.9 && each < 1.2;
}

static bool judge_late(const struct evidence *evidence, GString *seen)
{
	double frozen_ns = (double)evidence->freezer.frozen_ns;
	double late_ns = figure(evidence, 0, "latency_p99_ns");

	g_string_printf(seen, "frozen for %s; 99th percentile %s",
			human_time(frozen_ns).text, human_time(late_ns).text);
	return late_ns > 0.5 * frozen_ns && late_ns < 1.5 * frozen_ns;
}

static bool judge_apicv(const struct evidence *evidence, GString *seen)
{
	g_string_printf(seen, "it was %s", evidence->apicv);
	return !strcmp(evidence->apicv, "on");
}

static bool judge_loop(const struct evidence *evidence, GString *seen)
{
	double samples = evidence->profiles[0].samples, in_loop = 0;
	const struct counted *symbol;

	for_each_element(symbol, evidence->profiles[0].symbols)
		if (g_str_has_prefix(symbol->name ?: "", "kchase_chase_"))
			in_loop += symbol->count;
	g_string_printf(seen,
			"%.0f of %.0f samples by %s are in the chase's loop",
			in_loop, samples,
			evidence->profiles[0].event ?: "perf");
	/* A busy emulator spends most of a guest's time on its interrupts. */
	return in_loop > (host_traits()->nested ? 0.05 : 0.5) * samples;
}

static bool judge_user(const struct evidence *evidence, GString *seen)
{
	double user = evidence->profiles[0].user_samples;
	double all = user + evidence->profiles[0].samples;

	g_string_printf(seen, "%.0f of %.0f samples are in user mode", user,
			all);
	return user > 0.25 * all;
}

static bool judge_swap(const struct evidence *evidence, GString *seen)
{
	double free = figure(evidence, 0, "swap_ins");
	double limited = figure(evidence, 1, "swap_ins");

	g_string_printf(seen, "%.0f swap-ins with the limit, and %.0f without",
			limited, free);
	return limited > 100 + 2 * free;
}

static const char *ple_lines(void)
{
#define SPINNING "vcpus = 2\nappend = nopvspin\njob = lock -t 2 --hold 10us\n"
#define WINDOWS(knob, small, large)                                \
	SPINNING knob "_grow = 1\n[case small]\n" knob " = " small \
		      "\n[case large]\n" knob " = " large "\n"

	if (!g_strcmp0(module_kvm_vendor(), "kvm_amd"))
		return WINDOWS("pause_filter_count", "1000", "64000");
	return WINDOWS("ple_window", "4k", "256k");
}

static bool judge_ple(const struct evidence *evidence, GString *seen)
{
	double small = evidence->profiles[0].pause_exits;
	double large = evidence->profiles[1].pause_exits;

	g_string_printf(
		seen,
		"%.0f pause exits with a small window, and %.0f with one 64 times as large",
		small, large);
	return small > 2 * large;
}

const struct truth truths[] = {
	{ .name = "gap",
	  .claim = "a frozen guest shows its gap",
	  .lines = "duration = 4s\njob = chase -m 16k\n",
	  .freeze = true,
	  .judge = judge_gap },
	/*
	 * The rival vCPU never pauses, so PLE cannot rescue the holder. With interrupts off,
	 * the host's tick could keep landing in the guest's, between two holds.
	 */
	{ .name = "steal",
	  .claim = "two vCPUs on one CPU show steal time and lost lock time",
	  .needs = { "kvm" },
	  .lines =
		  "vcpus = 2\njob = lock -t 1 -c spin --hold 200us + chase -m 16k\n",
	  .judge = judge_steal },
	{ .name = "cache",
	  .claim = "a chase gets slower past the cache",
	  .choose_lines = cache_lines,
	  .judge = judge_cache },
	{ .name = "exits",
	  .claim = "exits are counted",
	  .needs = { "kvm" },
	  .lines = "vcpus = 2\njob = ipi\n",
	  .judge = judge_exits },
	{ .name = "exit",
	  .claim = "the workload exit makes one exit an operation",
	  .needs = { "kvm" },
	  .lines = "job = exit -c hypercall\n",
	  .judge = judge_exit },
	{ .name = "late",
	  .claim = "a frozen guest shows in the percentiles of wake-ups",
	  .lines = "duration = 4s\njob = wake\n",
	  .freeze = true,
	  .judge = judge_late },
	{ .name = "apicv",
	  .claim = "APICv or AVIC is in force",
	  .needs = { "kvm", "apicv" },
	  .lines = "job = wake\n",
	  .judge = judge_apicv },
	{ .name = "loop",
	  .claim = "a profile names the module's loop",
	  .needs = { "kvm", "perf" },
	  .lines = "job = chase -m 16m\n",
	  .profile = true,
	  .judge = judge_loop },
	{ .name = "user",
	  .claim = "a profile sees user mode",
	  .needs = { "kvm", "perf" },
	  .lines =
		  "command = e=$(($(date +%s) + 3)); while [ $(date +%s) -lt $e ]; do i=0; while [ $((i += 1)) -lt 50000 ]; do :; done; done\n",
	  .profile = true,
	  .judge = judge_user },
	{ .name = "swap",
	  .claim = "a memory limit causes swap-ins",
	  .needs = { "cgroups", "zram" },
	  .lines =
		  "memory = 320m\njob = chase -m 160m\nswap = zram:1g\n[case free]\n[case limited]\nmemory_high = 150m\n",
	  .judge = judge_swap },
	{ .name = "ple",
	  .claim = "a smaller PLE window causes more pause exits",
	  .needs = { "kvm", "ple", "perf" },
	  .choose_lines = ple_lines,
	  .profile = true,
	  .intel = true,
	  .judge = judge_ple },
	{}
};
