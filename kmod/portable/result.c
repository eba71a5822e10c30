// SPDX-License-Identifier: GPL-2.0-or-later
/* The result fields that all workloads have. figures.c has the rest. */
#include <kchase/result.h>

/* clang-format off */
#define ROW(record, attr, name, type, member) \
	{ name, attr, KCHASE_FIELD_##type, offsetof(struct record, member), \
	  sizeof(((struct record *)0)->member) }

#define STATUS(attr, type, member) \
	ROW(kchase_status, KCHASE_A_STATUS_##attr, #member, type, member)
#define ENV(attr, type, member) \
	ROW(kchase_environment, KCHASE_A_ENV_##attr, #member, type, member)
#define JOB_AS(attr, name, type, member) \
	ROW(kchase_job_stats, KCHASE_A_JOB_##attr, name, type, member)
#define JOB(attr, type, member) \
	JOB_AS(attr, #member, type, member)
#define DERIVED(name, member) \
	ROW(kchase_job_stats, 0, name, RATIO, member)
#define THREAD(attr, type, member) \
	ROW(kchase_thread_stats, KCHASE_A_THREAD_##attr, #member, type, member)
#define BUCKET(attr, name, type, member) \
	ROW(kchase_bucket, KCHASE_A_BUCKET_##attr, name, type, member)
#define PAIR(attr, name, type, member) \
	ROW(kchase_pair, KCHASE_A_PAIR_##attr, name, type, member)
#define SAMPLE(attr, member) \
	ROW(kchase_sample, KCHASE_A_SAMPLE_##attr, #member, U64, member)
#define GAP(attr, type, member) \
	ROW(kchase_gap, KCHASE_A_GAP_##attr, #member, type, member)

static const struct kchase_field status_fields[] = {
	STATUS(STATE,		STATE,	state),
	STATUS(LINGERING,	BOOL,	lingering),
	STATUS(SETUP_PERCENT,	U64,	setup_percent),
	STATUS(INTERVAL_NS,	U64,	interval_ns),
	STATUS(WARMUP_NS,	U64,	warmup_ns),
	STATUS(DURATION_NS,	U64,	duration_ns),
	STATUS(ELAPSED_NS,	U64,	elapsed_ns),
	STATUS(INTERVALS,	U64,	intervals),
	STATUS(DROPPED_SAMPLES,	U64,	dropped_samples),
	STATUS(WINDOW_START_NS,	U64,	window_start_ns),
	STATUS(NOW_NS,		U64,	now_ns),
	STATUS(CLOCK_DEGRADED,	BOOL,	clock_degraded),
	STATUS(STORE_BLOCKED,	BOOL,	store_blocked),
	STATUS(REASON,		TEXT,	reason),
	{}
};

static const struct kchase_field environment_fields[] = {
	ENV(VERSION,		 TEXT,	version),
	ENV(KERNEL,		 TEXT,	kernel),
	ENV(MACHINE,		 TEXT,	machine),
	ENV(CPU_MODEL,		 TEXT,	cpu_model),
	ENV(CPUS,		 U64,	cpus),
	ENV(HYPERVISOR,		 TEXT,	hypervisor),
	ENV(EMULATED,		 BOOL,	emulated),
	ENV(CLOCK,		 TEXT,	clock),
	ENV(CLOCK_RESOLUTION_NS, U64,	clock_resolution_ns),
	ENV(CLOCK_COST_NS,	 U64,	clock_cost_ns),
	ENV(CLOCK_COHERENT,	 BOOL,	clock_coherent),
	ENV(LOCK_MODE,		 TEXT,	lock_mode),
	ENV(PMU,		 BOOL,	pmu),
	ENV(STEAL_CLOCK,	 BOOL,	steal_clock),
	ENV(LLC_BYTES,		 U64,	llc_bytes),
	ENV(PAGE_SIZE,		 U64,	page_size),
	ENV(SEED,		 U64,	seed),
	ENV(CLOCKSOURCE,	 TEXT,	clocksource),
	ENV(IDLE_DRIVER,	 TEXT,	idle_driver),
	ENV(CORES,		 U64,	cores),
	ENV(LLCS,		 U64,	llcs),
	ENV(NODES,		 U64,	nodes),
	{}
};

static const struct kchase_field job_fields[] = {
	JOB(JOB,		U64,	job),
	JOB(SETUP_NS,		U64,	setup_ns),
	JOB(OPS,		U64,	ops),
	DERIVED("ops_per_s",		ops_per_s),
	JOB(SAMPLES,		U64,	samples),
	JOB(STALLS,		U64,	stalls),
	JOB(BEST_OPS,		U64,	best_ops),
	JOB(BATCHES,		U64,	batches),
	DERIVED("batch_ops",		batch_ops),
	JOB(MAX_GAP_NS,		U64,	max_gap_ns),
	JOB(STEAL_NS,		U64,	steal_ns),
	JOB(SHARED_CPUS,	BOOL,	shared_cpus),
	DERIVED("ns_per_op.mean",	mean_ns),
	DERIVED("ns_per_op.best",	best_ns),
	JOB_AS(OP_P50_PS,	"ns_per_op.p50",	MILLI,	op_ps.p50),
	JOB_AS(OP_P99_PS,	"ns_per_op.p99",	MILLI,	op_ps.p99),
	JOB_AS(OP_P999_PS,	"ns_per_op.p999",	MILLI,	op_ps.p999),
	JOB_AS(OP_MAX_PS,	"ns_per_op.max",	MILLI,	op_ps.max),
	JOB_AS(FAIRNESS_PPM,	"fairness",		MICRO,	fairness_ppm),
	JOB(SHARED_CORES,	BOOL,	shared_cores),
	JOB(GIVEN_KNOBS,	TEXT,	given_knobs),
	{}
};

static const struct kchase_field thread_fields[] = {
	THREAD(JOB,		U64,	job),
	THREAD(THREAD,		U64,	thread),
	THREAD(CPU,		U64,	cpu),
	THREAD(SHARED_CPU,	BOOL,	shared_cpu),
	THREAD(OPS,		U64,	ops),
	THREAD(MAX_GAP_NS,	U64,	max_gap_ns),
	THREAD(STEAL_NS,	U64,	steal_ns),
	THREAD(GAPS,		U64,	gaps),
	THREAD(GAPS_NS,		U64,	gaps_ns),
	THREAD(SHARED_CORE,	BOOL,	shared_core),
	{}
};

static const struct kchase_field bucket_fields[] = {
	BUCKET(JOB,		"job",		U64,	job),
	BUCKET(LOW_PS,		"low_ns",	MILLI,	low_ps),
	BUCKET(HIGH_PS,		"high_ns",	MILLI,	high_ps),
	BUCKET(COUNT,		"count",	U64,	count),
	{}
};

static const struct kchase_field pair_fields[] = {
	PAIR(JOB,		"job",		U64,	job),
	PAIR(FIRST_CPU,		"first_cpu",	U64,	first_cpu),
	PAIR(SECOND_CPU,	"second_cpu",	U64,	second_cpu),
	PAIR(HANDOFFS,		"handoffs",	U64,	handoffs),
	PAIR(MEAN_PS,		"mean_ns",	MILLI,	mean_ps),
	PAIR(BEST_PS,		"best_ns",	MILLI,	best_ps),
	{}
};

static const struct kchase_field sample_fields[] = {
	SAMPLE(INTERVAL,	interval),
	SAMPLE(START_NS,	start_ns),
	SAMPLE(LENGTH_NS,	length_ns),
	SAMPLE(JOB,		job),
	SAMPLE(THREAD,		thread),
	SAMPLE(CPU,		cpu),
	SAMPLE(OPS,		ops),
	SAMPLE(MAX_GAP_NS,	max_gap_ns),
	SAMPLE(STEAL_NS,	steal_ns),
	{}
};

static const struct kchase_field gap_fields[] = {
	GAP(JOB,		U64,	job),
	GAP(THREAD,		U64,	thread),
	GAP(CPU,		U64,	cpu),
	GAP(START_NS,		U64,	start_ns),
	GAP(LENGTH_NS,		U64,	length_ns),
	GAP(SPAN_NS,		U64,	span_ns),
	GAP(END_CYCLES,		U64,	end_cycles),
	GAP(LOCK,		TEXT,	lock),
	GAP(NEXT,		BOOL,	next),
	GAP(WAIT_NS,		U64,	wait_ns),
	GAP(NUMBER,		U64,	number),
	GAP(TOTAL_NS,		U64,	total_ns),
	GAP(DROPPED,		U64,	dropped),
	GAP(DROPPED_NS,		U64,	dropped_ns),
	{}
};

/* clang-format on */

const struct kchase_record kchase_status_record = {
	KCHASE_A_STATUS, sizeof(struct kchase_status), status_fields
};

const struct kchase_record kchase_environment_record = {
	KCHASE_A_ENVIRONMENT, sizeof(struct kchase_environment),
	environment_fields
};

const struct kchase_record kchase_job_record = {
	KCHASE_A_JOB, sizeof(struct kchase_job_stats), job_fields
};

const struct kchase_record kchase_sample_record = {
	KCHASE_A_SAMPLE, sizeof(struct kchase_sample), sample_fields
};

const struct kchase_record kchase_gap_record = { KCHASE_A_GAP,
						 sizeof(struct kchase_gap),
						 gap_fields };

const struct kchase_record kchase_table_records[KCHASE_NR_TABLES] = {
	[KCHASE_THREADS] = { KCHASE_A_THREAD,
			     sizeof(struct kchase_thread_stats),
			     thread_fields },
	[KCHASE_BUCKETS] = { KCHASE_A_BUCKET, sizeof(struct kchase_bucket),
			     bucket_fields },
	[KCHASE_PAIRS] = { KCHASE_A_PAIR, sizeof(struct kchase_pair),
			   pair_fields },
};

static struct kchase_ratio ratio(u64 a, u64 b, u64 c)
{
	bool known = a != KCHASE_NONE && b != KCHASE_NONE && c != KCHASE_NONE;

	return (struct kchase_ratio){ a, b, known ? c : 0 };
}

/*
 * Only whole operations count, so where an interval holds few of them the mean
 * can be the closer bound of the best.
 */
static struct kchase_ratio best_ns(const struct kchase_job_stats *job,
				   const struct kchase_status *status,
				   u64 threads)
{
	if (job->best_ops != KCHASE_NONE &&
	    kchase_muldiv(job->best_ops, status->elapsed_ns,
			  status->interval_ns) < job->ops)
		return job->mean_ns;
	return ratio(threads, status->interval_ns, job->best_ops);
}

/* The operations of an unfinished batch count too, so a fixed size is no mean. */
static struct kchase_ratio batch_ops(const struct kchase_job_stats *job,
				     const struct kchase_settings *knobs)
{
	u64 fixed = KNOB(knobs, BATCH), step = kchase_chase_parallelism(knobs);

	if (fixed == KCHASE_NONE || !job->batches)
		return ratio(job->ops, 1, job->batches);
	return ratio((fixed + step - 1) / step, step, 1);
}

static void derive_rate(struct kchase_job_result *job,
			const struct kchase_settings *knobs, u64 elapsed_ns)
{
	const struct kchase_figure *rate = kchase_figure_of_style(
		kchase_workload_of(knobs), KCHASE_STYLE_RATE);
	u64 per_op = rate ? job->figures.value[rate->field.attr] : KCHASE_NONE;

	if (per_op != KCHASE_NONE)
		job->figures.rate = ratio(job->stats.ops, per_op * NSEC_PER_SEC,
					  elapsed_ns);
}

void kchase_result_derive(struct kchase_result *result)
{
	u64 elapsed_ns = result->status.elapsed_ns;
	u32 i;

	for (i = 0; i < result->spec.nr_jobs; i++) {
		struct kchase_job_stats *job = &result->jobs[i].stats;
		u64 threads = KNOB(&result->spec.jobs[i], THREADS);

		job->ops_per_s = ratio(job->ops, NSEC_PER_SEC, elapsed_ns);
		job->mean_ns = ratio(threads, elapsed_ns, job->ops);
		job->best_ns = best_ns(job, &result->status, threads);
		job->batch_ops = batch_ops(job, &result->spec.jobs[i]);
		derive_rate(&result->jobs[i], &result->spec.jobs[i],
			    elapsed_ns);
	}
}
