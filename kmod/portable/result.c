// SPDX-License-Identifier: GPL-2.0-or-later
/* Every result field's one declaration. */
#include <kchase/result.h>

/* clang-format off */
#define ROW(record, attr, name, type, member, workloads) \
	{ name, attr, KCHASE_FIELD_##type, offsetof(struct record, member), \
	  sizeof(((struct record *)0)->member), workloads }

#define STATUS(attr, type, member) \
	ROW(kchase_status, KCHASE_A_STATUS_##attr, #member, type, member, 0)
#define ENV(attr, type, member) \
	ROW(kchase_environment, KCHASE_A_ENV_##attr, #member, type, member, 0)
#define JOB_AS(attr, name, type, member, workloads) \
	ROW(kchase_job_stats, KCHASE_A_JOB_##attr, name, type, member, workloads)
#define JOB(attr, type, member, workloads) \
	JOB_AS(attr, #member, type, member, workloads)
#define DERIVED(name, member, workloads) \
	ROW(kchase_job_stats, 0, name, RATIO, member, workloads)
#define THREAD(attr, type, member) \
	ROW(kchase_thread_stats, KCHASE_A_THREAD_##attr, #member, type, member, 0)
#define BUCKET(attr, name, type, member) \
	ROW(kchase_bucket, KCHASE_A_BUCKET_##attr, name, type, member, 0)
#define PAIR(attr, name, type, member) \
	ROW(kchase_pair, KCHASE_A_PAIR_##attr, name, type, member, 0)
#define SAMPLE(attr, member) \
	ROW(kchase_sample, KCHASE_A_SAMPLE_##attr, #member, U64, member, 0)

#define ALL	0
#define OF(id)	(1U << KCHASE_##id)
#define ARENAS	(OF(CHASE) | OF(STREAM))
#define TIMED	(OF(IPI) | OF(MMAP) | OF(JITTER))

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
	{}
};

static const struct kchase_field job_fields[] = {
	JOB(JOB,		U64,	job,			ALL),
	JOB(SETUP_NS,		U64,	setup_ns,		ALL),
	JOB(OPS,		U64,	ops,			ALL),
	DERIVED("ops_per_s",		ops_per_s,		ALL),
	JOB(SAMPLES,		U64,	samples,		ALL),
	JOB(STALLS,		U64,	stalls,			ALL),
	JOB(BEST_OPS,		U64,	best_ops,		ALL),
	JOB(BATCHES,		U64,	batches,		ALL),
	DERIVED("batch_ops",		batch_ops,		ALL),
	JOB(MAX_GAP_NS,		U64,	max_gap_ns,		ALL),
	JOB(STEAL_NS,		U64,	steal_ns,		ALL),
	JOB(SHARED_CPUS,	BOOL,	shared_cpus,		ALL),
	DERIVED("ns_per_op.mean",	mean_ns,		ALL),
	DERIVED("ns_per_op.best",	best_ns,		ALL),
	JOB_AS(OP_P50_PS,	"ns_per_op.p50",	MILLI,	op_ps.p50,	ALL),
	JOB_AS(OP_P99_PS,	"ns_per_op.p99",	MILLI,	op_ps.p99,	ALL),
	JOB_AS(OP_P999_PS,	"ns_per_op.p999",	MILLI,	op_ps.p999,	ALL),
	JOB_AS(OP_MAX_PS,	"ns_per_op.max",	MILLI,	op_ps.max,	ALL),
	JOB_AS(FAIRNESS_PPM,	"fairness",		MICRO,	fairness_ppm,	ALL),
	JOB(PAGE_SIZE,		U64,	page_size,		ARENAS),
	JOB(FITS_IN_CACHE,	BOOL,	fits_in_cache,		ARENAS),
	JOB(NODE_BYTES,		TEXT,	node_bytes,		ARENAS),
	JOB(CHAIN_LENGTH,	U64,	chain_length,		OF(CHASE)),
	JOB_AS(WAIT_P50_NS,	"wait_ns.p50",		U64,	timed_ns.p50,	OF(LOCK)),
	JOB_AS(WAIT_P99_NS,	"wait_ns.p99",		U64,	timed_ns.p99,	OF(LOCK)),
	JOB_AS(WAIT_P999_NS,	"wait_ns.p999",		U64,	timed_ns.p999,	OF(LOCK)),
	JOB_AS(WAIT_MAX_NS,	"wait_ns.max",		U64,	timed_ns.max,	OF(LOCK)),
	JOB_AS(WAIT_TOTAL_NS,	"wait_ns.total",	U64,	timed_ns.total,	OF(LOCK)),
	JOB(HOLDER_PREEMPTIONS,	U64,	holder_preemptions,	OF(LOCK)),
	JOB(HOLDER_LOST_NS,	U64,	holder_lost_ns,		OF(LOCK)),
	JOB(WAITER_PREEMPTIONS,	U64,	waiter_preemptions,	OF(LOCK)),
	JOB(WAITER_LOST_NS,	U64,	waiter_lost_ns,		OF(LOCK)),
	JOB(VIOLATIONS,		U64,	violations,		OF(LOCK)),
	JOB_AS(LATENCY_P50_NS,	"latency_ns.p50",	U64,	timed_ns.p50,	TIMED),
	JOB_AS(LATENCY_P99_NS,	"latency_ns.p99",	U64,	timed_ns.p99,	TIMED),
	JOB_AS(LATENCY_P999_NS,	"latency_ns.p999",	U64,	timed_ns.p999,	TIMED),
	JOB_AS(LATENCY_MAX_NS,	"latency_ns.max",	U64,	timed_ns.max,	TIMED),
	JOB_AS(LATENCY_TOTAL_NS, "latency_ns.total",	U64,	timed_ns.total,	TIMED),
	JOB(BYTES_PER_OP,	U64,	bytes_per_op,		OF(STREAM)),
	DERIVED("bytes_per_s",		bytes_per_s,		OF(STREAM)),
	JOB(HELPER_PID,		U64,	helper_pid,		OF(MMAP)),
	JOB(INTERRUPTIONS,	U64,	interruptions,		OF(JITTER)),
	JOB(LOST_NS,		U64,	lost_ns,		OF(JITTER)),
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
		if (job->bytes_per_op != KCHASE_NONE)
			job->bytes_per_s = ratio(
				job->ops, job->bytes_per_op * NSEC_PER_SEC,
				elapsed_ns);
	}
}
