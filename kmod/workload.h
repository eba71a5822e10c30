/* SPDX-License-Identifier: GPL-2.0 */
/* What a workload gives the core, and what it may use in return. */
#ifndef KMOD_WORKLOAD_H
#define KMOD_WORKLOAD_H

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "core.h"

#define KCHASE_MAX_STEPS 8

/* Returns 0, or an error once the run is ending or has been failed. */
typedef int kchase_step_fn(struct kchase_worker *worker);

/*
 * Does about @ops operations, and returns how many. It should return early when
 * they turn out slow: the thread can neither yield nor stop until it does.
 */
typedef u64 kchase_batch_fn(struct kchase_worker *worker, u64 ops);

/**
 * struct kchase_workload - the code of a workload; only @batch is required
 * @job_bytes: the size of the job's data
 * @worker_bytes: the size of each thread's data
 * @check: refuses what this machine cannot do; hotplug is held off meanwhile
 * @memory: the bytes that set-up will take, beyond the two above
 * @create: the set-up that comes before the threads exist
 * @steps: every thread does each in turn, with a barrier after it
 * @enter: called in each thread before its first batch
 * @batch: chooses the timed loop
 * @pass_end: called in each thread after its first batch past the window's end
 * @leave: called in each thread after its last batch
 * @release: undoes whatever part of set-up was done; the threads are gone
 * @report: adds to the results, at any time after set-up, @release or not
 */
struct kchase_workload {
	size_t job_bytes;
	size_t worker_bytes;
	int (*check)(struct kchase_job *job, struct kchase_error *error);
	u64 (*memory)(const struct kchase_job *job);
	int (*create)(struct kchase_job *job);
	kchase_step_fn *steps[KCHASE_MAX_STEPS + 1];
	void (*enter)(struct kchase_worker *worker);
	kchase_batch_fn *(*batch)(const struct kchase_job *job);
	void (*pass_end)(struct kchase_worker *worker, u64 now_ns);
	void (*leave)(struct kchase_worker *worker);
	void (*release)(struct kchase_job *job);
	int (*report)(struct kchase_job *job, struct kchase_job_result *result);
};

extern const struct kchase_workload *const kchase_workloads[KCHASE_NR_WORKLOADS];

extern const struct kchase_workload kchase_chase_workload;
extern const struct kchase_workload kchase_exit_workload;
extern const struct kchase_workload kchase_ipi_workload;
extern const struct kchase_workload kchase_jitter_workload;
extern const struct kchase_workload kchase_lock_workload;
extern const struct kchase_workload kchase_mmap_workload;
extern const struct kchase_workload kchase_pingpong_workload;
extern const struct kchase_workload kchase_stream_workload;
extern const struct kchase_workload kchase_wake_workload;

/* Fails the run with @what, under the workload's name. Returns @err. */
int kchase_job_fail(struct kchase_job *job, int err, const char *what);

/* Counts @units of a @worker's set-up, and yields. False means give up. */
bool kchase_setup_tick(void *worker, u64 units);

/* A seed that depends only on the run's seed and on which thread this is. */
u64 kchase_worker_seed(const struct kchase_worker *worker);

/* Gives @result a table of @count zeroed rows. Returns them, or NULL. */
void *kchase_table_alloc(const struct kchase_job *job,
			 struct kchase_job_result *result, unsigned int table,
			 u32 count);

/*
 * Says that the thread is at work within an operation, so that a long one is
 * neither a gap nor a stall. It never sleeps, and takes no lock.
 */
void kchase_note_progress(struct kchase_worker *worker, u64 now_ns);

/* The same, cheaply, for a loop that waits. @noted_ns starts as its first time. */
static __always_inline void kchase_note_waiting(struct kchase_worker *worker,
						u64 *noted_ns, u64 now_ns)
{
	if (unlikely(now_ns > *noted_ns + 50 * NSEC_PER_USEC)) {
		*noted_ns = now_ns;
		kchase_note_progress(worker, now_ns);
	}
}

/* Says that the thread meant to sleep until @until_ns, which has passed. */
void kchase_note_rest(struct kchase_worker *worker, u64 until_ns);

/* Stays busy for @ns, but lets other tasks run, and gives up on a stop. */
void kchase_think(struct kchase_worker *worker, u64 ns);

static __always_inline u64 kchase_now(const struct kchase_worker *worker)
{
	return kchase_clock_read(&worker->run->window.clock);
}

/*
 * One preempted vCPU can make each operation take milliseconds. A loop that ends
 * when this changes notices that, at far less cost than reading the clock.
 */
static __always_inline unsigned long kchase_tick(void)
{
	return jiffies;
}

/* For exact gaps: the thread was last seen at work, and meant to take @plan_ns. */
static __always_inline void kchase_check_gap(struct kchase_worker *worker,
					     u64 plan_ns, u64 now_ns)
{
	u64 from_ns = worker->gaps.seen_ns;
	u64 over_ns = kchase_span(from_ns + plan_ns, now_ns);

	worker->gaps.seen_ns = now_ns;
	if (unlikely(over_ns > worker->gaps.threshold_ns))
		kchase_gap_add_overrun(worker, from_ns, now_ns, over_ns);
}

/* Records one operation, as far as it lay in the window. */
static __always_inline void kchase_time_op(struct kchase_worker *worker,
					   u64 from_ns, u64 to_ns)
{
	u64 ns;

	if (kchase_window_clip(&worker->run->window, from_ns, to_ns, &ns))
		kchase_hist_add(worker->timed_ns, ns);
}

#endif /* KMOD_WORKLOAD_H */
