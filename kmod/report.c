// SPDX-License-Identifier: GPL-2.0
/* Turns a run, going on or ended, into the structs of kchase/result.h. */
#include "alloc.h"
#include "run.h"
#include "workload.h"

static bool job_is_set_up(const struct kchase_job *job)
{
	/* Pairs with set_up(). */
	return smp_load_acquire(&job->setup_ns) != KCHASE_NONE;
}

/* That of the job that is furthest behind. */
static u64 setup_percent(struct kchase_run *run)
{
	struct kchase_job *job;
	u64 percent = 100;

	kchase_for_each_job(job, run) {
		u64 units = READ_ONCE(job->setup_units);
		u64 done = atomic64_read(&job->setup_done);

		if (!job_is_set_up(job))
			percent = min3(percent, 99ULL,
				       units ? done * 100 / units : 0);
	}
	return percent;
}

static void fill_status(struct kchase_run *run, struct kchase_status *status)
{
	kchase_record_clear(&kchase_status_record, status);
	status->state = KCHASE_STATE_IDLE;
	status->lingering = false;
	status->now_ns = ktime_get_ns();
	if (!run)
		return;

	lockdep_assert_held(&run->lock);
	status->state = run->state;
	status->lingering = run->lingering;
	status->setup_percent = setup_percent(run);
	status->interval_ns = run->window.interval_ns;
	status->warmup_ns = KNOB(&run->spec.options, WARMUP);
	status->duration_ns = run->duration_ns;
	status->intervals = min(run->collected, run->short_row);
	status->elapsed_ns = status->intervals * status->interval_ns;
	if (run->collected > run->short_row)
		status->elapsed_ns += run->short_ns;
	status->dropped_samples = kchase_oldest_row(run) * run->nr_workers;
	status->clock_degraded = run->clock_degraded;
	status->store_blocked = READ_ONCE(run->store_blocked);

	spin_lock(&run->end_lock);
	if (run->opened)
		status->window_start_ns = run->monotonic_start_ns;
	memcpy(status->reason, run->reason.text, sizeof(status->reason));
	spin_unlock(&run->end_lock);
}

void kchase_run_status(struct kchase_run *run, struct kchase_status *status)
{
	if (!run) {
		fill_status(NULL, status);
		return;
	}
	kchase_collect(run);
	mutex_lock(&run->lock);
	fill_status(run, status);
	mutex_unlock(&run->lock);
}

void *kchase_table_alloc(const struct kchase_job *job,
			 struct kchase_job_result *result, unsigned int table,
			 u32 count)
{
	size_t bytes = count * kchase_table_records[table].size;

	/* A reader that reclaims memory with the lock held would delay a stop. */
	lockdep_assert_not_held(&job->run->lock);
	/* Anyone may ask for results, so they pay for the copy. */
	result->tables[table].rows =
		kvzalloc(bytes, KCHASE_GFP | __GFP_ACCOUNT);
	result->tables[table].count = count;
	return result->tables[table].rows;
}

static void report_gaps(const struct kchase_worker *worker,
			struct kchase_thread_stats *row)
{
	bool measured = worker->run->collected;

	row->gaps = measured ? READ_ONCE(worker->gaps.count) : KCHASE_NONE;
	row->gaps_ns = measured ? READ_ONCE(worker->gaps.total_ns) :
				  KCHASE_NONE;
}

static void report_totals(struct kchase_job *job,
			  struct kchase_job_result *result)
{
	bool all_have_steal = true;
	struct kchase_job_stats *stats = &result->stats;
	struct kchase_thread_stats *rows = result->tables[KCHASE_THREADS].rows;
	struct kchase_worker *worker;
	u64 steal_ns = 0;

	kchase_record_clear(&kchase_job_record, stats);
	result->figures = job->run->figures[job->index];
	kchase_given_names(stats->given_knobs, job->knobs);
	stats->job = job->index;
	stats->samples = job->samples;
	stats->stalls = job->stalls;
	if (job->samples || job->stalls)
		stats->best_ops = job->best_ops;
	stats->ops = 0;
	stats->batches = 0;
	stats->max_gap_ns = 0;
	stats->shared_cpus = false;
	stats->shared_cores = false;
	kchase_for_each_worker(worker, job) {
		const struct kchase_row *total = &worker->total;
		bool has_steal = worker->has_steal && job->run->collected;

		rows[worker->index] = (struct kchase_thread_stats){
			.job = job->index,
			.thread = worker->index,
			.cpu = kchase_worker_cpu(worker),
			.shared_cpu = worker->shared,
			.shared_core = worker->shared_core,
			.ops = total->ops,
			.max_gap_ns = job->run->collected ? total->max_gap_ns :
							    KCHASE_NONE,
			.steal_ns = has_steal ? total->steal_ns : KCHASE_NONE,
		};
		report_gaps(worker, &rows[worker->index]);
		stats->ops += total->ops;
		stats->batches += total->batches;
		stats->max_gap_ns =
			max(stats->max_gap_ns, rows[worker->index].max_gap_ns);
		if (worker->shared && stats->shared_cpus != true)
			stats->shared_cpus = worker->shared;
		if (worker->shared_core && stats->shared_cores != true)
			stats->shared_cores = worker->shared_core;
		all_have_steal &= has_steal;
		if (worker->first_on_cpu)
			steal_ns += total->steal_ns;
	}
	stats->steal_ns = all_have_steal ? steal_ns : KCHASE_NONE;
	stats->fairness_ppm =
		kchase_fairness_ppm(&rows->ops, sizeof(*rows), job->nr_workers);
}

static int report_buckets(const struct kchase_job *job,
			  const struct kchase_hist *hist, u64 ps_per_unit,
			  struct kchase_job_result *result)
{
	struct kchase_bucket *row;
	u32 i, count = 0;

	for (i = 0; i < KCHASE_HIST_BUCKETS; i++)
		count += !!hist->count[i];
	row = kchase_table_alloc(job, result, KCHASE_BUCKETS, count);
	if (!row)
		return -ENOMEM;
	for (i = 0; i < KCHASE_HIST_BUCKETS; i++)
		if (hist->count[i])
			*row++ = (struct kchase_bucket){
				.job = result->stats.job,
				.low_ps = kchase_hist_low(i) * ps_per_unit,
				.high_ps =
					(kchase_hist_high(i) + 1) * ps_per_unit,
				.count = hist->count[i],
			};
	return 0;
}

/* The histogram is of single operations if they are timed, else of batches. */
static int report_histograms(struct kchase_job *job,
			     struct kchase_job_result *result)
{
	const struct kchase_figure *median = kchase_figure_of_style(
		kchase_workload_of(job->knobs), KCHASE_STYLE_MEDIAN);
	struct kchase_hist *batch_ps, *timed_ns;
	struct kchase_worker *worker;
	int err;

	batch_ps = kchase_alloc(2 * sizeof(*batch_ps), NUMA_NO_NODE);
	if (!batch_ps)
		return -ENOMEM;
	timed_ns = batch_ps + 1;
	kchase_for_each_worker(worker, job) {
		kchase_hist_merge(batch_ps, worker->meter.batch_ps);
		kchase_hist_merge(timed_ns, worker->timed_ns);
		cond_resched();
	}
	kchase_hist_tail(batch_ps, &result->stats.op_ps);
	if (median)
		kchase_hist_tail(timed_ns, kchase_tail_of(result, median));
	if (median && kchase_tail_of(result, median)->max != KCHASE_NONE)
		err = report_buckets(job, timed_ns, KCHASE_PS_PER_NS, result);
	else
		err = report_buckets(job, batch_ps, 1, result);
	kvfree(batch_ps);
	return err;
}

/* With no time measured, these would read as "none happened". */
static void withhold_counts(const struct kchase_job *job,
			    struct kchase_figures *figures)
{
	const struct kchase_figure *figure;

	kchase_for_each_figure(figure, kchase_workload_of(job->knobs)) {
		u64 *value = &figures->value[figure->field.attr];

		if (figure->counted && !(figure->alarm && *value))
			*value = KCHASE_NONE;
	}
}

/* The threads write all this without the run's lock, so it would not help. */
static int report_details(struct kchase_job *job,
			  struct kchase_job_result *result, bool measured)
{
	int err;

	if (!job_is_set_up(job))
		return 0;
	result->stats.setup_ns = job->setup_ns;
	err = report_histograms(job, result);
	if (!err && job->workload->report)
		err = job->workload->report(job, result);
	if (!measured)
		withhold_counts(job, &result->figures);
	return err;
}

static int fill_result(struct kchase_run *run, struct kchase_result *result)
{
	struct kchase_job *job;

	result->run_id = run->id;
	result->environment = run->environment;
	result->spec = run->spec;
	kchase_for_each_job(job, run)
		if (!kchase_table_alloc(job, &result->jobs[job->index],
					KCHASE_THREADS, job->nr_workers))
			return -ENOMEM;

	kchase_collect(run);
	mutex_lock(&run->lock);
	fill_status(run, &result->status);
	kchase_for_each_job(job, run)
		report_totals(job, &result->jobs[job->index]);
	mutex_unlock(&run->lock);

	kchase_for_each_job(job, run)
		if (report_details(job, &result->jobs[job->index],
				   result->status.elapsed_ns))
			return -ENOMEM;
	return 0;
}

struct kchase_result *kchase_run_result(struct kchase_run *run)
{
	struct kchase_result *result;
	u64 available_bytes;

	result = kvzalloc(sizeof(*result), KCHASE_GFP | __GFP_ACCOUNT);
	if (!result)
		return NULL;
	if (!run) {
		fill_status(NULL, &result->status);
		kchase_info(&result->environment, &available_bytes);
		kchase_spec_init(&result->spec);
	} else if (fill_result(run, result)) {
		kchase_result_free(result);
		return NULL;
	}
	kchase_result_derive(result);
	return result;
}

void kchase_result_free(struct kchase_result *result)
{
	unsigned int job, table;

	if (!result)
		return;
	for (job = 0; job < KCHASE_MAX_JOBS; job++)
		for (table = 0; table < KCHASE_NR_TABLES; table++)
			kvfree(result->jobs[job].tables[table].rows);
	kvfree(result);
}
