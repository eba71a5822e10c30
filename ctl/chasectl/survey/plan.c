// SPDX-License-Identifier: GPL-2.0-or-later
/* The survey's jobs. */
#include <kchase/machine.h>

#include "chasectl/survey/survey.h"
#include "lib/survey_args.h"

#define MIB	  (1ULL << 20)
#define WARMUP_MS 50

/* A latency leaves out delays beyond this, which no work of these jobs makes. */
#define LONG_DELAY_NS (100 * NSEC_PER_USEC)

/* Every 64-bit processor has twice this. */
#define SMALL_BYTES (8ULL << 10)

/* A limit on the host bites only an arena that is past it. More would take too long. */
#define MOST_BYTES (2ULL << 30)

/* Where a job's size comes from. */
enum arena {
	NO_ARENA,
	IN_L1,
	IN_L2,
	IN_L3,
	IN_MEMORY,
	IN_MEMORY_FOR_ALL,
	MOST_MEMORY
};

enum step_flags {
	ALL_CPUS = 1, /* a thread on each */
	TWO_CPUS = 2, /* it needs those */
	OWN_THRESHOLD = 4, /* the survey's, and not LONG_DELAY_NS */
	ONE_REGION = 8, /* every load misses the TLB */
	PAST_CACHES = 16, /* it is pointless unless the arena is */
	IN_GUEST = 32,
	AT_TARGET =
		64, /* its calls, and any second job, go to the survey's CPU */
	IF_STALLED =
		128, /* it confirms stalls that the steps before have found */
};

struct step {
	const char *jobs;
	u32 ms;
	enum arena arena;
	unsigned int flags;
};

#define EXIT(id, kind)                                                        \
	[STEP_EXIT + KCHASE_EXIT_##id] = { "exit,timing=off,kind=" kind, 300, \
					   NO_ARENA, IN_GUEST }

/* clang-format off */
/* Time lost comes first, before the rest has given the host cause to swap. */
static const struct step steps[NR_STEPS] = {
	[STEP_JITTER]	    = { "jitter", 2000, NO_ARENA, ALL_CPUS | OWN_THRESHOLD },
	[STEP_TOUCH]	    = { "stream,fill=sparse", 1, IN_MEMORY, 0 },
	[STEP_L1]	    = { "chase", 300, IN_L1, 0 },
	[STEP_L2]	    = { "chase,stride=64", 300, IN_L2, 0 },
	[STEP_L3]	    = { "chase", 300, IN_L3, 0 },
	[STEP_MEMORY]	    = { "chase", 600, IN_MEMORY, PAST_CACHES },
	[STEP_TLB]	    = { "chase", 600, IN_MEMORY, PAST_CACHES | ONE_REGION },
	[STEP_STREAM]	    = { "stream", 500, IN_MEMORY, PAST_CACHES },
	[STEP_STREAM_ALL]   = { "stream", 500, IN_MEMORY_FOR_ALL, PAST_CACHES | ALL_CPUS },
	EXIT(CPUID, "cpuid"),
	EXIT(MSR, "msr"),
	EXIT(HYPERCALL, "hypercall"),
	EXIT(SYSREG, "sysreg"),
	EXIT(IO, "io"),
	EXIT(IO_USER, "io-user"),
	EXIT(MMIO, "mmio"),
	EXIT(MMIO_USER, "mmio-user"),
	[STEP_CACHED]	    = { "chase,batch=1", 500, IN_L1, 0 },
	[STEP_STALLS]	    = { "chase,batch=1", 1000, MOST_MEMORY, 0 },
	[STEP_CACHED_AGAIN] = { "chase,batch=1", 1000, IN_L1, IF_STALLED },
	[STEP_STALLS_AGAIN] = { "chase,batch=1", 1000, MOST_MEMORY, IF_STALLED },
	[STEP_IPI_BUSY]	    = { "ipi+jitter", 500, NO_ARENA, TWO_CPUS | AT_TARGET },
	/* Longer than guest and host poll before a vCPU halts. */
	[STEP_IPI_HALTED]   = { "ipi,think=1ms", 700, NO_ARENA, TWO_CPUS | AT_TARGET },
	[STEP_WAKE]	    = { "wake", 1000, NO_ARENA, 0 },
	[STEP_LOCK]	    = { "lock", 1000, NO_ARENA, TWO_CPUS | OWN_THRESHOLD },
	[STEP_PINGPONG]	    = { "pingpong", 500, NO_ARENA, TWO_CPUS },
};

/* clang-format on */

static u64 all_threads(const struct survey *survey)
{
	return kchase_min(survey->environment.cpus, KCHASE_MAX_THREADS);
}

/* Fills @job as the module would for a @workload with @threads. */
static const struct kchase_settings *plain_job(struct kchase_settings *job,
					       enum kchase_workload_id workload,
					       u64 threads)
{
	struct kchase_error unused;

	kchase_settings_init(job, &kchase_schemas[workload]);
	KNOB(job, THREADS) = threads;
	job->schema->settle(job, &unused);
	return job;
}

void survey_settle(struct survey *survey)
{
	const struct kchase_environment *environment = &survey->environment;
	struct kchase_settings *knobs = &survey->knobs, job;
	u64 threads = all_threads(survey),
	    room = kchase_room_bytes(survey->available_bytes);
	u64 one = kchase_wanted_bytes(plain_job(&job, KCHASE_CHASE, 1),
				      environment, 1);
	u64 all = kchase_wanted_bytes(plain_job(&job, KCHASE_STREAM, threads),
				      environment, environment->llcs);

	if (KNOB(knobs, SIZE) == KCHASE_NONE)
		KNOB(knobs, SIZE) = kchase_fit_bytes(one, room);
	if (KNOB(knobs, TOTAL_SIZE) == KCHASE_NONE)
		KNOB(knobs, TOTAL_SIZE) = kchase_fit_bytes(all, room);
	if (KNOB(knobs, STALL_SIZE) == KCHASE_NONE)
		KNOB(knobs, STALL_SIZE) =
			kchase_max(kchase_min(survey->available_bytes / 8 * 7,
					      MOST_BYTES) /
					   MIB,
				   1) *
			MIB;
	if (KNOB(knobs, PREEMPT_THRESHOLD) == KCHASE_NONE &&
	    *environment->clock)
		KNOB(knobs, PREEMPT_THRESHOLD) = kchase_least_delay_ns(
			plain_job(&job, KCHASE_LOCK, threads), environment);
}

/* Well clear of the edges of the cache, and of the one below; or 0. */
static u64 arena_bytes(const struct survey *survey, enum arena arena)
{
	u64 own = caches_bytes(&survey->caches, arena - IN_L1 + 1);
	u64 below = caches_bytes(&survey->caches, arena - IN_L1);

	if (arena == IN_L1)
		return SMALL_BYTES;
	if (arena == IN_MEMORY)
		return KNOB(&survey->knobs, SIZE);
	if (arena == IN_MEMORY_FOR_ALL)
		return KNOB(&survey->knobs, TOTAL_SIZE);
	if (arena == MOST_MEMORY)
		return KNOB(&survey->knobs, STALL_SIZE);
	if (own < 4 * below)
		return 0;
	/* In L3 a chain has the usual stride, and touches a quarter of its arena. */
	return kchase_min(arena == IN_L3 ? own : own / 2, 16 * below);
}

static const char *why_not(const struct survey *survey, const struct step *step)
{
	if (!*survey->environment.clock)
		return "the clock moves only at the tick";
	if ((step->flags & TWO_CPUS) && survey->environment.cpus < 2)
		return "needs two CPUs";
	if ((step->flags & IN_GUEST) &&
	    !strcmp(survey->environment.hypervisor, "none"))
		return "there is no hypervisor";
	if ((step->flags & IF_STALLED) &&
	    !(survey_evidence(survey).stall_pct >= SURVEY_STALL_PCT))
		return "there is nothing to confirm";
	if (step->arena && !arena_bytes(survey, step->arena))
		return caches_bytes(&survey->caches, step->arena - IN_L1 + 1) ?
			       "it is hardly larger than the cache below" :
			       "sysfs gives no size for such a cache";
	return NULL;
}

static void set(struct kchase_settings *settings, u32 id, u64 value)
{
	struct kchase_error unused;

	kchase_knob_set_id(settings, id, value, &unused);
}

static void set_cpu(struct kchase_settings *job, u32 id, u32 cpu)
{
	struct kchase_error unused;
	char text[16];

	snprintf(text, sizeof(text), "%u", cpu);
	kchase_knob_parse(job, kchase_knob_by_id(job->schema, id), text,
			  &unused);
}

const char *survey_plan(const struct survey *survey, enum step_id id,
			struct kchase_spec *spec)
{
	u64 threshold_ns = KNOB(&survey->knobs, PREEMPT_THRESHOLD);
	struct kchase_settings *job = spec->jobs;
	const struct step *step = &steps[id];
	struct kchase_error unused;
	char text[64];

	if (why_not(survey, step))
		return why_not(survey, step);
	snprintf(text, sizeof(text), "%s", step->jobs);
	kchase_spec_parse(spec, text, &unused);
	set(&spec->options, KCHASE_A_KNOB_DURATION, step->ms * NSEC_PER_MSEC);
	set(&spec->options, KCHASE_A_KNOB_WARMUP, WARMUP_MS * NSEC_PER_MSEC);
	if (id != STEP_JITTER)
		set(&spec->options, KCHASE_A_KNOB_KEEP_GAPS, 1);
	set(job, KCHASE_A_KNOB_PREEMPT_THRESHOLD,
	    step->flags & OWN_THRESHOLD ?
		    threshold_ns :
		    kchase_max(threshold_ns, LONG_DELAY_NS));
	if (step->flags & ALL_CPUS)
		set(job, KCHASE_A_KNOB_THREADS, all_threads(survey));
	if (step->arena)
		set(job, KCHASE_A_KNOB_SIZE, arena_bytes(survey, step->arena));
	if (step->flags & ONE_REGION)
		set(job, KCHASE_A_KNOB_TLB_LOCALITY, KNOB(job, SIZE));
	if (step->flags & AT_TARGET)
		set_cpu(job, KCHASE_A_KNOB_TARGETS, survey->cpu);
	if (spec->nr_jobs > 1)
		set_cpu(job + 1, KCHASE_A_KNOB_CPUS, survey->cpu);
	return NULL;
}

const char *survey_check(enum step_id id, const struct kchase_result *result)
{
	const struct kchase_figures *figures = &result->jobs[0].figures;

	if (result->status.clock_degraded == 1)
		return "the kernel fell back to a coarse clock";
	if ((steps[id].flags & PAST_CACHES) &&
	    FIGURE(figures, CACHE_BYTES) != KCHASE_NONE &&
	    FIGURE(figures, TOUCHED_BYTES) < 2 * FIGURE(figures, CACHE_BYTES))
		return "too little memory to outgrow the caches";
	return NULL;
}

u64 survey_planned_ns(void)
{
	u64 ms = 0;
	int id;

	for (id = 0; id < NR_STEPS; id++)
		ms += WARMUP_MS + steps[id].ms;
	return ms * NSEC_PER_MSEC;
}
