// SPDX-License-Identifier: GPL-2.0
/* jitter: reads the clock, so that any gap is time taken from the thread. */
#include "workload.h"

struct watcher {
	u64 last_ns;
	u64 interruptions;
	u64 lost_ns;
};

static void jitter_enter(struct kchase_worker *worker)
{
	struct watcher *watcher = worker->data;

	watcher->last_ns = kchase_now(worker);
}

/* The last reading carries over, so a gap between two batches shows too. */
static noinline u64 kchase_jitter_watch(struct kchase_worker *worker, u64 ops)
{
	u64 threshold_ns = KNOB(worker->job->knobs, PREEMPT_THRESHOLD);
	const struct kchase_window *window = &worker->run->window;
	struct watcher *watcher = worker->data;
	u64 last_ns = watcher->last_ns, i;

	for (i = 0; i < ops; i++) {
		u64 now_ns = kchase_now(worker), gap_ns;

		if (kchase_window_clip(window, last_ns, now_ns, &gap_ns)) {
			kchase_hist_add(worker->timed_ns, gap_ns);
			if (unlikely(gap_ns > threshold_ns)) {
				kchase_add(&watcher->interruptions, 1);
				kchase_add(&watcher->lost_ns, gap_ns);
			}
		}
		last_ns = now_ns;
	}
	watcher->last_ns = last_ns;
	return ops;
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
	kchase_for_each_worker(worker, job) {
		const struct watcher *watcher = worker->data;

		FIGURE(figures, INTERRUPTIONS) +=
			READ_ONCE(watcher->interruptions);
		FIGURE(figures, LOST_NS) += READ_ONCE(watcher->lost_ns);
	}
	return 0;
}

const struct kchase_workload kchase_jitter_workload = {
	.worker_bytes = sizeof(struct watcher),
	.enter = jitter_enter,
	.batch = jitter_batch,
	.report = jitter_report,
};
