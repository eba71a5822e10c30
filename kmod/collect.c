// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the rows that the threads close, and reads them back as samples. A row
 * is in the totals before it can be overwritten, so they stay exact however long
 * the run.
 */
#include <linux/sched.h>

#include "core.h"
#include "run.h"

static const struct kchase_row *row_of(const struct kchase_worker *worker,
				       u64 interval)
{
	return &worker->meter.rows[interval % worker->run->window.nr_rows];
}

static u64 complete_rows(struct kchase_run *run)
{
	struct kchase_worker *worker;
	u64 rows = U64_MAX;

	kchase_for_each_worker(worker, run) {
		/* Pairs with kchase_meter_cut(). */
		u64 closed = smp_load_acquire(&worker->meter.closed);

		rows = min(rows, closed);
	}
	return rows;
}

static void add_interval(struct kchase_job *job, u64 interval)
{
	struct kchase_worker *worker;
	bool stalled = true;
	u64 ops = 0;

	kchase_for_each_worker(worker, job) {
		const struct kchase_row *row = row_of(worker, interval);
		struct kchase_row *total = &worker->total;

		total->ops += row->ops;
		total->batches += row->batches;
		total->steal_ns += row->steal_ns;
		total->max_gap_ns = max(total->max_gap_ns, row->max_gap_ns);
		ops += row->ops - (u64)row->excess * worker->meter.step_ops;
		if (row->ops || row->max_gap_ns < job->run->window.interval_ns)
			stalled = false;
	}
	/* A sliver of an interval would look like a stall. */
	if (interval == job->run->short_row)
		return;
	if (stalled)
		job->stalls++;
	else
		job->samples++;
	job->best_ops = max(job->best_ops, ops);
}

u64 kchase_oldest_row(const struct kchase_run *run)
{
	return run->collected -
	       min(run->collected, KNOB(&run->spec.options, KEEP));
}

void kchase_collect(struct kchase_run *run)
{
	struct kchase_job *job;
	u64 rows;

	mutex_lock(&run->lock);
	for (rows = complete_rows(run); run->collected < rows;
	     kchase_add(&run->collected, 1)) {
		kchase_for_each_job(job, run)
			add_interval(job, run->collected);
		cond_resched();
	}
	/* Pairs with kchase_meter_advance(): older rows are no longer read. */
	smp_store_release(&run->window.row_limit,
			  kchase_oldest_row(run) + run->window.nr_rows);
	mutex_unlock(&run->lock);
}

void kchase_collect_last(struct kchase_run *run)
{
	struct kchase_window *window = &run->window;
	u64 end_ns = READ_ONCE(window->end_ns), short_ns;
	struct kchase_worker *worker;
	bool level;

	/* A thread may have got a little past a stop before it saw it. */
	kchase_for_each_worker(worker, run)
		end_ns = max(end_ns,
			     kchase_meter_reach_ns(&worker->meter, window));
	do {
		level = true;
		kchase_for_each_worker(worker, run)
			level &= kchase_meter_advance(&worker->meter, window,
						      end_ns);
		kchase_collect(run);
	} while (!level);

	short_ns = (end_ns - window->start_ns) % window->interval_ns;
	if (!short_ns)
		return;
	mutex_lock(&run->lock);
	run->short_row = run->collected;
	run->short_ns = short_ns;
	mutex_unlock(&run->lock);
	kchase_for_each_worker(worker, run)
		kchase_meter_cut(&worker->meter, window, end_ns);
	kchase_collect(run);
}

u64 kchase_samples_seek(const struct kchase_run *run, u64 interval)
{
	return run ? min(interval, U64_MAX / KCHASE_MAX_THREADS) *
			       run->nr_workers :
		     0;
}

u64 kchase_samples_end(struct kchase_run *run)
{
	if (!run)
		return 0;
	kchase_collect(run);
	return kchase_samples_seek(run, READ_ONCE(run->collected));
}

static void describe(const struct kchase_worker *worker, u64 interval,
		     struct kchase_sample *sample)
{
	const struct kchase_row *row = row_of(worker, interval);
	const struct kchase_run *run = worker->run;

	sample->interval = interval;
	sample->start_ns = interval * run->window.interval_ns;
	sample->length_ns = interval == run->short_row ?
				    run->short_ns :
				    run->window.interval_ns;
	sample->job = worker->job->index;
	sample->thread = worker->index;
	sample->cpu = kchase_worker_cpu(worker);
	sample->ops = row->ops;
	sample->max_gap_ns = row->max_gap_ns;
	sample->steal_ns = worker->has_steal ? row->steal_ns : KCHASE_NONE;
}

bool kchase_samples_read(struct kchase_run *run, u64 *position,
			 struct kchase_sample *sample)
{
	bool found;

	if (!run)
		return false;
	mutex_lock(&run->lock);
	*position = max(*position, kchase_oldest_row(run) * run->nr_workers);
	found = *position / run->nr_workers < run->collected && !run->evicted;
	if (found)
		describe(&run->workers[*position % run->nr_workers],
			 *position / run->nr_workers, sample);
	mutex_unlock(&run->lock);
	return found;
}
