// SPDX-License-Identifier: GPL-2.0
/* jitter: reads the clock, so that any gap is time taken from the thread. */
#include "workload.h"

#define WHOLE_GAP_NS (60ULL * NSEC_PER_SEC)

/**
 * struct watcher - one thread
 * @last_ns: its last reading
 * @queued_ns: how long it had waited for its CPU by then, or a little earlier
 * @interruptions: its gaps
 * @lost_ns: their sum
 * @tasks_lost_ns: the part of that in which it was switched out
 */
struct watcher {
	u64 last_ns;
	u64 queued_ns;
	u64 interruptions;
	u64 lost_ns;
	u64 tasks_lost_ns;
};

/* Without the scheduler's own sum, a switch is taken to explain a whole gap. */
static __always_inline u64 read_queued_ns(void)
{
#ifdef CONFIG_SCHED_INFO
	return READ_ONCE(current->sched_info.run_delay);
#else
	return READ_ONCE(current->nivcsw) * WHOLE_GAP_NS;
#endif
}

static void jitter_enter(struct kchase_worker *worker)
{
	struct watcher *watcher = worker->data;

	worker->gaps.exact = true;
	watcher->last_ns = worker->gaps.seen_ns;
	/* If it is late, it has waited for the others on its CPU. */
	watcher->queued_ns =
		read_queued_ns() - (worker->neighbours ? WHOLE_GAP_NS : 0);
}

/* The time that it took to keep the gap before this one is not lost. */
static noinline void kchase_jitter_count_gap(struct kchase_worker *worker,
					     u64 last_ns, u64 now_ns)
{
	struct kchase_delay delay = { max(last_ns, worker->gaps.seen_ns),
				      now_ns };
	struct watcher *watcher = worker->data;
	u64 tasks_ns = read_queued_ns() - watcher->queued_ns;

	watcher->queued_ns += tasks_ns;
	kchase_window_clip(&worker->run->window, delay.from_ns, now_ns,
			   &delay.lost_ns);
	if (delay.lost_ns <= worker->gaps.threshold_ns)
		return;
	kchase_add(&watcher->interruptions, 1);
	kchase_add(&watcher->lost_ns, delay.lost_ns);
	kchase_add(&watcher->tasks_lost_ns, min(tasks_ns, delay.lost_ns));
	kchase_gap_add(worker, &delay);
}

static __always_inline void note_reading(struct kchase_worker *worker,
					 u64 last_ns, u64 now_ns)
{
	u64 gap_ns;

	if (!kchase_window_clip(&worker->run->window, last_ns, now_ns, &gap_ns))
		return;
	kchase_hist_add(worker->timed_ns, gap_ns);
	if (unlikely(gap_ns > worker->gaps.threshold_ns))
		kchase_jitter_count_gap(worker, last_ns, now_ns);
}

/* The last reading carries over, so a gap between two batches shows too. */
static noinline u64 kchase_jitter_watch(struct kchase_worker *worker, u64 ops)
{
	struct watcher *watcher = worker->data;
	u64 last_ns = watcher->last_ns, i;
	u64 queued_ns = read_queued_ns();

	for (i = 0; i < ops; i++) {
		u64 now_ns = kchase_now(worker);

		note_reading(worker, last_ns, now_ns);
		last_ns = now_ns;
	}
	watcher->last_ns = last_ns;
	/* A switch that made no gap must not be blamed for the next one. */
	if (queued_ns == read_queued_ns())
		watcher->queued_ns = queued_ns;
	return ops;
}

/* The window may have ended in a gap after the batch's last reading. */
static void jitter_pass_end(struct kchase_worker *worker, u64 now_ns)
{
	struct watcher *watcher = worker->data;

	note_reading(worker, watcher->last_ns, now_ns);
	watcher->last_ns = now_ns;
}

static kchase_batch_fn *jitter_batch(const struct kchase_job *job)
{
	return kchase_jitter_watch;
}

static int jitter_report(struct kchase_job *job,
			 struct kchase_job_result *result)
{
	struct kchase_figures *figures = &result->figures;
	struct kchase_worker *worker;

	FIGURE(figures, INTERRUPTIONS) = 0;
	FIGURE(figures, LOST_NS) = 0;
	FIGURE(figures, TASKS_LOST_NS) = 0;
	kchase_for_each_worker(worker, job) {
		const struct watcher *watcher = worker->data;

		FIGURE(figures, INTERRUPTIONS) +=
			READ_ONCE(watcher->interruptions);
		FIGURE(figures, LOST_NS) += READ_ONCE(watcher->lost_ns);
		FIGURE(figures, TASKS_LOST_NS) +=
			READ_ONCE(watcher->tasks_lost_ns);
	}
	return 0;
}

const struct kchase_workload kchase_jitter_workload = {
	.worker_bytes = sizeof(struct watcher),
	.enter = jitter_enter,
	.batch = jitter_batch,
	.pass_end = jitter_pass_end,
	.report = jitter_report,
};
