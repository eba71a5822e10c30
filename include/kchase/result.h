/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a run reports. Documentation/netlink/kchase.yaml says what each field
 * means; any u64 here may be KCHASE_NONE.
 */
#ifndef KCHASE_RESULT_H
#define KCHASE_RESULT_H

#include <kchase/figure.h>
#include <kchase/hist.h>
#include <kchase/spec.h>

struct kchase_status {
	u64 state;
	char reason[KCHASE_ERROR_LEN];
	u64 lingering;
	u64 setup_percent;
	u64 interval_ns;
	u64 warmup_ns;
	u64 duration_ns;
	u64 elapsed_ns;
	u64 intervals;
	u64 dropped_samples;
	u64 window_start_ns;
	u64 now_ns;
	u64 clock_degraded;
	u64 store_blocked;
};

struct kchase_environment {
	char version[16];
	char kernel[65];
	char machine[65];
	char cpu_model[65];
	u64 cpus;
	char hypervisor[16];
	u64 emulated;
	char clock[16];
	u64 clock_resolution_ns;
	u64 clock_cost_ns;
	u64 clock_coherent;
	char lock_mode[16];
	u64 pmu;
	u64 steal_clock;
	u64 llc_bytes;
	u64 page_size;
	u64 seed;
	char clocksource[32];
	char idle_driver[32];
	u64 cores;
	u64 llcs;
	u64 nodes;
};

/* The lock mode in which the kernel's own spinlock can starve a waiter. */
#define KCHASE_UNFAIR_MODE "test-and-set"

static inline bool
kchase_spinlock_is_unfair(const struct kchase_environment *environment)
{
	return !strcmp(environment->lock_mode, KCHASE_UNFAIR_MODE);
}

/* What every job has. */
struct kchase_job_stats {
	u64 job;
	u64 setup_ns;
	u64 ops;
	u64 samples;
	u64 stalls;
	u64 best_ops;
	u64 batches;
	u64 max_gap_ns;
	u64 steal_ns;
	u64 shared_cpus;
	struct kchase_tail op_ps;
	u64 fairness_ppm;
	u64 shared_cores;
	char given_knobs[KCHASE_KNOB_NAMES_LEN];

	/* Set by kchase_result_derive(). */
	struct kchase_ratio ops_per_s;
	struct kchase_ratio mean_ns;
	struct kchase_ratio best_ns;
	struct kchase_ratio batch_ops;
};

struct kchase_thread_stats {
	u64 job;
	u64 thread;
	u64 cpu;
	u64 shared_cpu;
	u64 ops;
	u64 max_gap_ns;
	u64 steal_ns;
	u64 gaps;
	u64 gaps_ns;
	u64 shared_core;
};

struct kchase_bucket {
	u64 job;
	u64 low_ps;
	u64 high_ps;
	u64 count;
};

struct kchase_pair {
	u64 job;
	u64 first_cpu;
	u64 second_cpu;
	u64 handoffs;
	u64 mean_ps;
	u64 best_ps;
};

struct kchase_sample {
	u64 interval;
	u64 start_ns;
	u64 length_ns;
	u64 job;
	u64 thread;
	u64 cpu;
	u64 ops;
	u64 max_gap_ns;
	u64 steal_ns;
};

#define KCHASE_LOCK_LEN 8

struct kchase_gap {
	u64 job;
	u64 thread;
	u64 cpu;
	u64 start_ns;
	u64 length_ns;
	u64 span_ns;
	u64 end_cycles;
	char lock[KCHASE_LOCK_LEN];
	u64 next;
	u64 wait_ns;
	u64 number;
	u64 total_ns;
	u64 dropped;
	u64 dropped_ns;
};

/* The tables of a job. The struct of each row starts with the job's number. */
enum kchase_table_id {
	KCHASE_THREADS,
	KCHASE_BUCKETS,
	KCHASE_PAIRS,
	KCHASE_NR_TABLES
};

struct kchase_table {
	void *rows;
	u32 count;
};

struct kchase_job_result {
	struct kchase_job_stats stats;
	struct kchase_figures figures;
	struct kchase_table tables[KCHASE_NR_TABLES];
};

/* One moment's view of a run. @spec holds the values that are really used. */
struct kchase_result {
	u64 run_id;
	struct kchase_status status;
	struct kchase_environment environment;
	struct kchase_spec spec;
	struct kchase_job_result jobs[KCHASE_MAX_JOBS];
};

extern const struct kchase_record kchase_status_record;
extern const struct kchase_record kchase_environment_record;
extern const struct kchase_record kchase_job_record;
extern const struct kchase_record kchase_sample_record;
extern const struct kchase_record kchase_gap_record;
extern const struct kchase_record kchase_table_records[KCHASE_NR_TABLES];

static inline void *kchase_table_row(const struct kchase_job_result *job,
				     unsigned int table, u32 row)
{
	return (char *)job->tables[table].rows +
	       row * kchase_table_records[table].size;
}

/* The row of two different threads among the pairs: (0,1), (0,2), ... (1,2). */
static inline u32 kchase_pair_index(u32 a, u32 b, u32 threads)
{
	u32 low = a < b ? a : b, high = a < b ? b : a;

	return low * (2 * threads - low - 1) / 2 + (high - low - 1);
}

/* The tail of the operations that a job times singly, from its @median on. */
static inline struct kchase_tail *
kchase_tail_of(const struct kchase_job_result *job,
	       const struct kchase_figure *median)
{
	return (struct kchase_tail *)&job->figures.value[median->field.attr];
}

/* Has the window closed, or is it sure never to open? */
static inline bool kchase_state_is_final(u64 state)
{
	return state == KCHASE_STATE_IDLE || state >= KCHASE_STATE_DONE;
}

/* Works out the rates and means of every job from its totals. */
void kchase_result_derive(struct kchase_result *result);

#endif /* KCHASE_RESULT_H */
