// SPDX-License-Identifier: GPL-2.0
/* A thread of a job: its set-up, and the loop that times its batches. */
#include <linux/rcupdate.h>
#include <linux/sched.h>

#include <kchase/usual.h>

#include "alloc.h"
#include "environment.h"
#include "workload.h"

#define LONGEST_SLICE_OPS (1U << 24)

/* Short slices in a row before one that has shrunk grows again. */
#define PATIENCE 8

/* A slice this many times as long as it need be makes the next one shrink. */
#define TOO_LONG 8

/* A wait for the ring that is longer than catching up after a freeze. */
#define BLOCKED_NS (100ULL * NSEC_PER_MSEC)

/**
 * struct pace - how much work a thread does between two looks at the clock
 * @target_ns: the shortest slice whose timing is cheap enough
 * @ops: in the next slice
 * @patience: short slices that it takes to grow
 * @short_slices: in a row so far
 *
 * A slice is normally a batch. A batch of a fixed size is made of as many
 * slices as it takes, so that the thread still yields and stops in time, and its
 * work counts in the interval in which it was done.
 */
struct pace {
	u64 target_ns;
	u32 ops;
	u32 patience;
	u32 short_slices;
};

/* A slice that ended early says nothing of how long a whole one takes. */
static void adapt(struct pace *pace, u64 done, u64 took_ns)
{
	if (took_ns >= pace->target_ns) {
		pace->patience = PATIENCE;
		pace->short_slices = 0;
		if (took_ns > TOO_LONG * pace->target_ns)
			pace->ops = max(pace->ops / 4, 1U);
	} else if (done >= pace->ops && pace->ops < LONGEST_SLICE_OPS &&
		   ++pace->short_slices >= pace->patience) {
		pace->short_slices = 0;
		pace->ops *= 2;
	}
}

/* The hotplug callback misses a CPU that went offline just before the start. */
static void check_pinned(struct kchase_worker *worker)
{
	if (unlikely(raw_smp_processor_id() != worker->cpu) && worker->pinned)
		kchase_run_fail(worker->run, "CPU %u went offline",
				worker->cpu);
}

bool kchase_setup_tick(void *data, u64 units)
{
	struct kchase_worker *worker = data;

	atomic64_add(units, &worker->job->setup_done);
	cond_resched();
	return !READ_ONCE(worker->run->ending);
}

static int allocate(struct kchase_worker *worker)
{
	u64 rows_bytes = kchase_ring_bytes(worker->run);
	u64 gaps_bytes = kchase_gaps_bytes(worker->job);
	int node = cpu_to_node(worker->cpu);
	struct kchase_job *job = worker->job;

	worker->data = kchase_alloc(job->workload->worker_bytes, node);
	worker->timed_ns = kchase_alloc(sizeof(struct kchase_hist), node);
	worker->meter.batch_ps = kchase_alloc(sizeof(struct kchase_hist), node);
	/* Others may have taken memory since the run was admitted. */
	if (kchase_available_bytes() >= rows_bytes + gaps_bytes)
		worker->meter.rows = kchase_valloc(rows_bytes);
	if (worker->meter.rows)
		worker->gaps.slots = kchase_valloc(gaps_bytes);
	if (!worker->data || !worker->timed_ns || !worker->meter.batch_ps ||
	    !worker->gaps.slots)
		return kchase_job_fail(
			job, -ENOMEM,
			"no memory for a thread's samples: lower keep, keep_gaps or threads");
	return 0;
}

/* Sleeps until the job's threads have all done @steps, or the run has ended. */
static bool meet(struct kchase_job *job, u32 steps)
{
	struct kchase_run *run = job->run;
	int all = steps * job->nr_workers;

	if (atomic_inc_return(&job->arrivals) == all)
		wake_up_all(&run->barrier);
	wait_event_idle(run->barrier,
			atomic_read_acquire(&job->arrivals) >= all ||
				READ_ONCE(run->quit));
	return !READ_ONCE(run->ending) && !READ_ONCE(run->quit);
}

/* The thread does it, since a kthread's first wake-up may reset its affinity. */
static int unpin(struct kchase_worker *worker)
{
	int err = set_cpus_allowed_ptr(current, &worker->job->cpus);

	return err ? kchase_job_fail(worker->job, err,
				     "cannot move a thread to cpus") :
		     0;
}

static bool set_up(struct kchase_worker *worker)
{
	struct kchase_job *job = worker->job;
	struct kchase_run *run = worker->run;
	kchase_step_fn *const *step = job->workload->steps;
	u32 steps = 1;

	check_pinned(worker);
	if ((!worker->pinned && unpin(worker)) || allocate(worker) ||
	    !meet(job, steps))
		return false;
	for (; *step; step++)
		if ((*step)(worker) || !meet(job, ++steps))
			return false;

	if (!worker->index) {
		/* Pairs with job_is_set_up(): readers may now look at the job. */
		smp_store_release(&job->setup_ns,
				  ktime_get_ns() - run->created_ns);
	}
	if (atomic_inc_return(&run->nr_ready) == run->nr_workers)
		wake_up_all(&run->events);
	return true;
}

/* Closes the intervals up to @now_ns, or to the window's end if that is first. */
static void catch_up(struct kchase_worker *worker, u64 now_ns)
{
	struct kchase_run *run = worker->run;
	struct kchase_window *window = &run->window;
	struct kchase_meter *meter = &worker->meter;
	u64 moved_ns = now_ns, closed = meter->closed;

	kchase_trace_start(run, now_ns);
	kchase_meter_observe(meter, now_ns, kchase_steal_ns(worker->cpu));
	while (!kchase_meter_advance(meter, window,
				     min(now_ns, READ_ONCE(window->end_ns)))) {
		kchase_collect(run);
		if (meter->closed != closed) {
			closed = meter->closed;
			moved_ns = kchase_now(worker);
			continue;
		}
		if (kchase_span(moved_ns, kchase_now(worker)) > BLOCKED_NS)
			WRITE_ONCE(run->store_blocked, true);
		schedule_timeout_idle(1);
	}
}

void kchase_note_progress(struct kchase_worker *worker, u64 now_ns)
{
	const struct kchase_window *window = &worker->run->window;
	struct kchase_meter *meter = &worker->meter;

	if (worker->passed || now_ns >= READ_ONCE(window->end_ns))
		return;
	if (now_ns >= meter->edge_ns) {
		kchase_trace_start(worker->run, now_ns);
		kchase_meter_observe(meter, now_ns,
				     kchase_steal_ns(worker->cpu));
		if (!kchase_meter_advance(meter, window, now_ns))
			return;
	}
	if (meter->measuring)
		kchase_meter_alive(meter, now_ns);
}

void kchase_note_rest(struct kchase_worker *worker, u64 until_ns)
{
	u64 end_ns = READ_ONCE(worker->run->window.end_ns);

	if (!worker->passed)
		kchase_meter_rest(&worker->meter, min(until_ns, end_ns - 1));
}

static void pass_end(struct kchase_worker *worker, u64 now_ns)
{
	struct kchase_run *run = worker->run;

	kchase_meter_finish(&worker->meter, &run->window);
	catch_up(worker, now_ns);
	if (worker->job->workload->pass_end)
		worker->job->workload->pass_end(worker, now_ns);
	worker->passed = true;
	if (atomic_inc_return(&run->nr_passed) == run->nr_workers) {
		kchase_trace_end(run);
		wake_up_all(&run->events);
	}
}

/* Accounts for a slice of @ops, which may be none, and may end a @batch. */
static void account(struct kchase_worker *worker, u64 ops, bool batch,
		    u64 now_ns)
{
	const struct kchase_window *window = &worker->run->window;
	struct kchase_row work = { .ops = ops, .batches = batch };
	struct kchase_meter *meter = &worker->meter;

	if (ops)
		kchase_meter_split(meter, window, &work, now_ns);
	if (unlikely(now_ns >= meter->edge_ns) &&
	    now_ns < READ_ONCE(window->end_ns))
		catch_up(worker, now_ns);
	if (unlikely(now_ns >= READ_ONCE(window->end_ns)))
		pass_end(worker, now_ns);
	else if (ops && meter->measuring)
		kchase_meter_credit(meter, &work, now_ns);
}

/* An empty slice was spent waiting for another thread, at a pace of its own. */
static void look_for_gap(struct kchase_worker *worker, const struct pace *pace,
			 u64 ops, u64 now_ns)
{
	struct kchase_gaps *gaps = &worker->gaps;
	u64 from_ns = gaps->seen_ns, normal_ns = TOO_LONG * pace->target_ns;
	u64 over_ns;

	/* They are rare, so the first may well be the one with the gap. */
	if (unlikely(!ops) && !gaps->usual[1] && gaps->usual[0])
		gaps->usual[1] =
			max(gaps->usual[0], normal_ns << KCHASE_USUAL_SHIFT);
	over_ns = kchase_usual_overrun(&gaps->usual[!ops], max(ops, 1ULL),
				       kchase_span(from_ns, now_ns),
				       gaps->threshold_ns, normal_ns);
	gaps->seen_ns = now_ns;
	if (unlikely(over_ns))
		kchase_gap_add_overrun(worker, from_ns, now_ns, over_ns);
}

/* A thread that worked on past the window would hold up those yet to pass. */
static bool is_wanted(const struct kchase_worker *worker)
{
	const struct kchase_run *run = worker->run;

	return !worker->passed ||
	       (KNOB(&run->spec.options, LINGER) && !READ_ONCE(run->ending));
}

static void kchase_run_batches(struct kchase_worker *worker)
{
	struct kchase_window *window = &worker->run->window;
	struct kchase_job *job = worker->job;
	kchase_batch_fn *work = job->workload->batch(job);
	u64 fixed = KNOB(job->knobs, BATCH), pending = 0;
	u64 slice_ns = kchase_now(worker), batch_ns = slice_ns;
	struct pace pace = {
		.target_ns = kchase_clock_batch_ns(&window->clock),
		.ops = 1,
	};

	kchase_meter_begin(&worker->meter, window,
			   kchase_chase_parallelism(job->knobs), slice_ns,
			   worker->opened_steal_ns);
	while (is_wanted(worker)) {
		u64 done = work(worker, min_t(u64, pace.ops, fixed - pending));
		u64 now_ns;
		bool whole;

		pending += done;
		check_pinned(worker);
		now_ns = kchase_now(worker);
		whole = pending && (fixed == KCHASE_NONE || pending >= fixed);
		if (!worker->passed && !worker->gaps.exact)
			look_for_gap(worker, &pace, done, now_ns);
		if (!worker->passed)
			account(worker, done, whole, now_ns);
		if (whole && !worker->passed && batch_ns >= window->start_ns)
			kchase_hist_add(worker->meter.batch_ps,
					kchase_span(batch_ns, now_ns) *
						KCHASE_PS_PER_NS / pending);
		if (whole) {
			pending = 0;
			batch_ns = now_ns;
		}
		adapt(&pace, done, kchase_span(slice_ns, now_ns));
		slice_ns = now_ns;
		cond_resched_tasks_rcu_qs();
	}
}

static bool is_open(const struct kchase_run *run)
{
	/* Pairs with open_window(). */
	return smp_load_acquire(&run->opened);
}

int kchase_work(void *data)
{
	struct kchase_worker *worker = data;
	const struct kchase_workload *workload = worker->job->workload;
	struct kchase_run *run = worker->run;

	if (!set_up(worker))
		return 0;
	wait_event_idle(run->barrier, is_open(run) || READ_ONCE(run->quit));
	if (READ_ONCE(run->quit))
		return 0;

	kchase_gaps_begin(worker);
	if (workload->enter)
		workload->enter(worker);
	/* No batch would show the wait for the first. */
	if (!worker->gaps.exact)
		kchase_check_gap(worker, 0, kchase_now(worker));
	kchase_run_batches(worker);
	if (workload->leave)
		workload->leave(worker);
	return 0;
}
