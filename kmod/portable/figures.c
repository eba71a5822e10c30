// SPDX-License-Identifier: GPL-2.0-or-later
/* Every workload's own figures. */
#include <kchase/figure.h>
#include <kchase/units.h>

static void fits_in_cache(struct kchase_error *text,
			  const struct kchase_figures *figures)
{
	char size[KCHASE_UNIT_LEN], cache[KCHASE_UNIT_LEN];

	kchase_error_set(
		text,
		"fits in the last-level cache (it touches %s of %s), so it measures the caches and not memory",
		kchase_format_size(size, FIGURE(figures, TOUCHED_BYTES)),
		kchase_format_size(cache, FIGURE(figures, CACHE_BYTES)));
}

static void violations(struct kchase_error *text,
		       const struct kchase_figures *figures)
{
	kchase_error_set(text, "saw mutual exclusion violated %llu times",
			 FIGURE(figures, VIOLATIONS));
}

/* clang-format off */
#define AT(name, attr, type, member) \
	.field = { name, KCHASE_A_JOB_##attr, KCHASE_FIELD_##type, \
		   offsetof(struct kchase_figures, member), \
		   sizeof(((struct kchase_figures *)0)->member) }
#define NUMBER(name, attr)	AT(name, attr, U64, value[KCHASE_A_JOB_##attr])
#define PS(name, attr)		AT(name, attr, MILLI, value[KCHASE_A_JOB_##attr])
#define FLAG(name, attr)	AT(name, attr, BOOL, value[KCHASE_A_JOB_##attr])
#define TEXT(name, attr)	AT(name, attr, TEXT, text)
#define RATE(name, attr)	AT(name, attr, RATIO, rate), .style = KCHASE_STYLE_RATE
#define STYLE(name)		.style = KCHASE_STYLE_##name

#define ARENA \
	{ NUMBER("page_size", PAGE_SIZE), STYLE(SIZE), .label = "pages", .optional = true }, \
	{ FLAG("fits_in_cache", FITS_IN_CACHE), .alarm = fits_in_cache, \
	  .swept = KCHASE_A_KNOB_SIZE }, \
	{ TEXT("node_bytes", NODE_BYTES), .label = "bytes by node", .optional = true }, \
	{ NUMBER("touched_bytes", TOUCHED_BYTES) }, \
	{ NUMBER("cache_bytes", CACHE_BYTES) }, \
	{ NUMBER("room_bytes", ROOM_BYTES) }

#define LATENCY(is_headline) \
	{ NUMBER("latency_ns.p50", LATENCY_P50_NS), STYLE(MEDIAN), .label = "latency", \
	  .metric = "latency_p50_ns", .unit = "ns" }, \
	{ NUMBER("latency_ns.p99", LATENCY_P99_NS), STYLE(PERCENTILE), \
	  .metric = "latency_p99_ns", .unit = "ns", .headline = (is_headline) }, \
	{ NUMBER("latency_ns.p999", LATENCY_P999_NS) }, \
	{ NUMBER("latency_ns.max", LATENCY_MAX_NS) }, \
	{ NUMBER("latency_ns.total", LATENCY_TOTAL_NS) }

static const struct kchase_figure chase[] = {
	ARENA,
	{ NUMBER("chain_length", CHAIN_LENGTH), .label = "verified links", .optional = true },
	{}
};

static const struct kchase_figure lock[] = {
	{ NUMBER("wait_ns.p50", WAIT_P50_NS), STYLE(MEDIAN), .label = "wait" },
	{ NUMBER("wait_ns.p99", WAIT_P99_NS), STYLE(PERCENTILE),
	  .metric = "wait_p99_ns", .unit = "ns" },
	{ NUMBER("wait_ns.p999", WAIT_P999_NS) },
	{ NUMBER("wait_ns.max", WAIT_MAX_NS) },
	{ NUMBER("wait_ns.total", WAIT_TOTAL_NS), STYLE(THREAD_TIME), .label = "waiting",
	  .share = "wait_pct" },
	{ NUMBER("holder_preemptions", HOLDER_PREEMPTIONS), .counted = true,
	  .metric = "holder_preemptions", .unit = "holds" },
	{ NUMBER("holder_lost_ns", HOLDER_LOST_NS), STYLE(LOCK_TIME), .counted = true,
	  .label = "lost to holder", .events = KCHASE_A_JOB_HOLDER_PREEMPTIONS,
	  .metric = "holder_lost_ns", .unit = "ns", .share = "holder_lost_pct" },
	{ NUMBER("waiter_preemptions", WAITER_PREEMPTIONS), .counted = true },
	{ NUMBER("waiter_lost_ns", WAITER_LOST_NS), STYLE(LOCK_TIME), .counted = true,
	  .label = "lost to waiter", .events = KCHASE_A_JOB_WAITER_PREEMPTIONS,
	  .metric = "waiter_lost_ns", .unit = "ns", .share = "waiter_lost_pct" },
	{ NUMBER("violations", VIOLATIONS), .counted = true, .label = "violations",
	  .alarm = violations, .fault = "had a lock that violated mutual exclusion",
	  .metric = "violations", .unit = "violations" },
	{ NUMBER("stood_back_ns", STOOD_BACK_NS), STYLE(THREAD_TIME), .counted = true,
	  .label = "stood back", .optional = true, .share = "stood_back_pct" },
	{}
};

static const struct kchase_figure timed[] = {
	LATENCY(false),
	{}
};

static const struct kchase_figure mmap[] = {
	LATENCY(false),
	{ NUMBER("helper_pid", HELPER_PID) },
	{}
};

/* Its operations are blocks, which nobody counts. */
static const struct kchase_figure stream[] = {
	ARENA,
	{ NUMBER("bytes_per_op", BYTES_PER_OP) },
	{ RATE("bytes_per_s", BYTES_PER_OP), .label = "bandwidth",
	  .metric = "bytes_per_s", .unit = "bytes/s", .headline = true },
	{ NUMBER("vector_bits", VECTOR_BITS), .label = "bits at a time", .method = true },
	{}
};

static const struct kchase_figure pingpong[] = {
	{ PS("nearest_ns", NEAREST_PS), STYLE(PERCENTILE), .metric = "nearest_ns", .unit = "ns" },
	{ PS("farthest_ns", FARTHEST_PS), STYLE(PERCENTILE), .metric = "farthest_ns", .unit = "ns" },
	{}
};

static const struct kchase_figure jitter[] = {
	LATENCY(false),
	{ NUMBER("interruptions", INTERRUPTIONS), .counted = true,
	  .metric = "interruptions", .unit = "gaps" },
	{ NUMBER("lost_ns", LOST_NS), STYLE(THREAD_TIME), .counted = true,
	  .label = "interrupted", .events = KCHASE_A_JOB_INTERRUPTIONS,
	  .share = "lost_pct", .headline = true },
	{ NUMBER("tasks_lost_ns", TASKS_LOST_NS), STYLE(THREAD_TIME), .counted = true,
	  .label = "by other tasks", .share = "tasks_lost_pct" },
	{}
};

static const struct kchase_figure wake[] = {
	LATENCY(true),
	{ NUMBER("skipped_periods", SKIPPED_PERIODS), .counted = true,
	  .label = "skipped periods", .metric = "skipped_periods", .unit = "periods" },
	{}
};

static const struct kchase_digest preemption = {
	"Time lost to preemption",
	{ { "holder", "holder_lost_pct" }, { "waiter", "waiter_lost_pct" },
	  { "steal", "steal_pct" }, { "overruns", "holder_preemptions" },
	  { "p99 wait", "wait_p99_ns" }, { "fairness", "fairness" } },
	"holder, waiter: the share of the window in which a lock stood still because its holder, or the next in line, was not running. steal: the share of vCPU time that the host withheld. overruns: preempted holds."
};

static const struct kchase_digest latency = {
	"Latency",
	{ { "per op", "ns_per_op" }, { "p99", "latency_p99_ns" },
	  { "longest gap", "max_gap_ns" }, { "steal", "steal_pct" } },
	NULL
};

static const struct kchase_digest lateness = {
	"Lateness of wake-ups",
	{ { "median", "latency_p50_ns" }, { "p99", "latency_p99_ns" },
	  { "longest gap", "max_gap_ns" }, { "steal", "steal_pct" } },
	NULL
};

static const struct kchase_digest distance = {
	"Core to core, one way",
	{ { "nearest", "nearest_ns" }, { "farthest", "farthest_ns" }, { "steal", "steal_pct" } },
	NULL
};

const struct kchase_results_schema kchase_results_schemas[KCHASE_NR_WORKLOADS] = {
	[KCHASE_CHASE]	  = { chase, NULL, NULL, 2 },
	[KCHASE_LOCK]	  = { lock, &preemption, "wait for the lock", 2 },
	[KCHASE_IPI]	  = { timed, &latency, "round trip", 1 },
	[KCHASE_MMAP]	  = { mmap, &latency, "time of an operation", 1 },
	[KCHASE_STREAM]	  = { stream, NULL, NULL, 2 },
	[KCHASE_PINGPONG] = { pingpong, &distance, NULL, 1 },
	[KCHASE_JITTER]	  = { jitter, &latency, "gap between clock readings", 2 },
	[KCHASE_WAKE]	  = { wake, &lateness, "lateness of a wake-up", 2 },
	[KCHASE_EXIT]	  = { timed, &latency, "time of an exit", 1 },
};

/* clang-format on */

void kchase_figures_clear(struct kchase_figures *figures)
{
	size_t i;

	memset(figures, 0, sizeof(*figures));
	for (i = 0; i < ARRAY_SIZE(figures->value); i++)
		figures->value[i] = KCHASE_NONE;
}

const struct kchase_figure *kchase_figure_of_style(unsigned int workload,
						   enum kchase_style style)
{
	const struct kchase_figure *figure;

	kchase_for_each_figure(figure, workload)
		if (figure->style == style)
			return figure;
	return NULL;
}

const struct kchase_figure *kchase_figure_by_attr(unsigned int attr, bool rate)
{
	const struct kchase_figure *figure;
	unsigned int workload;

	for (workload = 0; workload < KCHASE_NR_WORKLOADS; workload++)
		kchase_for_each_figure(figure, workload)
			if (figure->field.attr == attr &&
			    rate == (figure->style == KCHASE_STYLE_RATE))
				return figure;
	return NULL;
}
