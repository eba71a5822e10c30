// SPDX-License-Identifier: GPL-2.0
/*
 * wake: how late a sleeping thread runs. Its CPU has nothing else to do, so a vCPU
 * halts, and the host's polling and scheduling show.
 */
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "workload.h"

/**
 * struct sleeper - one thread
 * @listener: lets a stop end its sleep
 * @due_ns: the next wake-up; its waker's, if it has one
 * @unserved_ns: the first period that it has neither woken for nor skipped
 * @skipped: periods in the window
 * @waker: for kind ipi, the thread on another CPU
 * @planned_ns: when the waker should have called; until then, the earliest time
 * @called_ns: when it did; the sleeper sets it to 0 to ask for the next call
 */
struct sleeper {
	struct wait_queue_entry listener;
	u64 due_ns;
	u64 unserved_ns;
	u64 skipped;
	struct task_struct *waker;

	u64 planned_ns __aligned(KCHASE_APART);
	u64 called_ns;
};

static int check_wakers(struct kchase_job *job, struct kchase_error *error)
{
	struct kchase_worker *worker;

	kchase_for_each_worker(worker, job) {
		u32 cpu = job->knobs->targets.cpu[worker->index];

		if (cpu == worker->cpu &&
		    (!KNOB(job->knobs, UNPINNED) || num_online_cpus() == 1))
			return kchase_refuse(
				error, -EINVAL,
				"wake: kind ipi needs a waker on another CPU than its thread's, CPU %u",
				cpu);
		cpumask_set_cpu(cpu, &job->run->cpus);
	}
	return 0;
}

static int wake_check(struct kchase_job *job, struct kchase_error *error)
{
	if (job->run->window.clock.raw)
		return kchase_refuse(
			error, -EOPNOTSUPP,
			"wake: this kernel's timers move only at the tick: boot it with a finer clocksource, such as tsc or kvm-clock");
	return KNOB(job->knobs, KIND) == KCHASE_WAKE_IPI ?
		       check_wakers(job, error) :
		       0;
}

static u64 wake_memory(const struct kchase_job *job)
{
	return job->knobs->targets.count * 3ULL * THREAD_SIZE;
}

static bool is_ending(const struct kchase_run *run)
{
	return READ_ONCE(run->ending) || READ_ONCE(run->quit);
}

/*
 * Counts the unserved periods that began before @before_ns as late until @now_ns.
 * Left out, as in cyclictest, a freeze of any length would be one late wake-up
 * among a thousand, and no percentile would show it.
 */
static void note_skipped(struct kchase_worker *worker, u64 before_ns,
			 u64 now_ns)
{
	const struct kchase_window *window = &worker->run->window;
	u64 period_ns = KNOB(worker->job->knobs, PERIOD), count;
	u64 end_ns = min(now_ns, READ_ONCE(window->end_ns));
	struct sleeper *sleeper = worker->data;
	u64 first_ns = sleeper->unserved_ns;

	if (likely(first_ns >= before_ns))
		return;
	sleeper->unserved_ns += roundup(before_ns - first_ns, period_ns);
	first_ns += roundup(kchase_span(first_ns, window->start_ns), period_ns);
	count = DIV_ROUND_UP(kchase_span(first_ns, min(before_ns, end_ns)),
			     period_ns);
	kchase_hist_add_series(worker->timed_ns,
			       end_ns - (first_ns + (count - 1) * period_ns),
			       period_ns, count);
	kchase_add(&sleeper->skipped, count);
}

/* No wake-up makes up for the periods that have gone by. */
static u64 next_due(struct kchase_worker *worker, u64 now_ns)
{
	u64 period_ns = KNOB(worker->job->knobs, PERIOD);
	struct sleeper *sleeper = worker->data;

	if (now_ns >= sleeper->due_ns)
		sleeper->due_ns +=
			((now_ns - sleeper->due_ns) / period_ns + 1) *
			period_ns;
	return sleeper->due_ns;
}

/* Returns false if it was woken early. */
static bool sleep_until(const struct kchase_run *run, u64 due_ns)
{
	ktime_t due = ns_to_ktime(due_ns);

	set_current_state(TASK_IDLE);
	if (!is_ending(run) && !kthread_should_stop())
		return !schedule_hrtimeout_range(&due, 0,
						 HRTIMER_MODE_ABS_HARD);
	__set_current_state(TASK_RUNNING);
	return false;
}

/* A late waker is in the span, and not in the length: it is another thread. */
static void note_gap(struct kchase_worker *worker, u64 planned_ns, u64 from_ns,
		     u64 now_ns)
{
	struct kchase_gaps *gaps = &worker->gaps;
	struct kchase_delay delay = { max(planned_ns, gaps->seen_ns), now_ns };

	gaps->seen_ns = now_ns;
	if (likely(kchase_span(delay.from_ns, now_ns) <= gaps->threshold_ns))
		return;
	from_ns = max(from_ns, delay.from_ns);
	if (kchase_span(from_ns, now_ns) > gaps->threshold_ns)
		kchase_window_clip(&worker->run->window, from_ns, now_ns,
				   &delay.lost_ns);
	kchase_gap_add(worker, &delay);
}

static u64 note_lateness(struct kchase_worker *worker, u64 planned_ns,
			 u64 from_ns)
{
	u64 now_ns = max(kchase_now(worker), from_ns);
	struct sleeper *sleeper = worker->data;

	kchase_time_op(worker, from_ns, now_ns);
	note_skipped(worker, planned_ns, now_ns);
	sleeper->unserved_ns =
		max(sleeper->unserved_ns,
		    planned_ns + KNOB(worker->job->knobs, PERIOD));
	note_skipped(worker, now_ns, now_ns);
	note_gap(worker, planned_ns, from_ns, now_ns);
	kchase_note_rest(worker, planned_ns);
	return 1;
}

static noinline u64 kchase_wake_by_timer(struct kchase_worker *worker, u64 ops)
{
	u64 now_ns = kchase_now(worker), due_ns = next_due(worker, now_ns);

	note_skipped(worker, due_ns, now_ns);
	kchase_check_gap(worker, 0, now_ns);
	while (!sleep_until(worker->run, due_ns)) {
		if (is_ending(worker->run)) {
			kchase_note_rest(worker,
					 min(due_ns, kchase_now(worker)));
			return 0;
		}
	}
	return note_lateness(worker, due_ns, due_ns);
}

static int kchase_wake_caller(void *data)
{
	struct kchase_worker *worker = data;
	struct sleeper *sleeper = worker->data;

	while (!is_ending(worker->run) && !kthread_should_stop()) {
		u64 due_ns = next_due(worker, kchase_now(worker));

		if (!sleep_until(worker->run, due_ns))
			continue;
		/* Pairs with kchase_wake_by_ipi(), which has read the last call. */
		if (smp_load_acquire(&sleeper->called_ns))
			continue;
		/* The sleeper may have counted this period as skipped meanwhile. */
		if (sleeper->planned_ns > kchase_now(worker))
			continue;
		sleeper->planned_ns = max(sleeper->planned_ns, due_ns);
		/* The plan is written before the call counts. */
		smp_store_release(&sleeper->called_ns, kchase_now(worker));
		wake_up_process(worker->task);
	}
	return 0;
}

static noinline u64 kchase_wake_by_ipi(struct kchase_worker *worker, u64 ops)
{
	struct sleeper *sleeper = worker->data;
	u64 called_ns;

	kchase_check_gap(worker, 0, kchase_now(worker));
	sleeper->planned_ns = sleeper->unserved_ns;
	/* Pairs with kchase_wake_caller(). A waker calls only once it sees this. */
	smp_store_release(&sleeper->called_ns, 0);
	for (;;) {
		set_current_state(TASK_IDLE);
		/* Pairs with kchase_wake_caller(). */
		called_ns = smp_load_acquire(&sleeper->called_ns);
		if (called_ns || is_ending(worker->run))
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	if (called_ns)
		return note_lateness(worker, sleeper->planned_ns, called_ns);
	kchase_note_rest(worker, kchase_now(worker));
	return 0;
}

static int wake_prepare(struct kchase_worker *worker)
{
	struct kchase_job *job = worker->job;
	struct sleeper *sleeper = worker->data;
	struct task_struct *task;

	if (KNOB(job->knobs, KIND) != KCHASE_WAKE_IPI)
		return 0;
	task = kthread_create(kchase_wake_caller, worker, "kchase/%u:%uw",
			      job->index, worker->index);
	if (IS_ERR(task))
		return kchase_job_fail(job, PTR_ERR(task),
				       "cannot create a waker");
	kthread_bind(task, job->knobs->targets.cpu[worker->index]);
	sleeper->waker = get_task_struct(task);
	sleeper->called_ns = KCHASE_NONE;
	return 0;
}

/* The threads are spread over the period, so that none waits for another. */
static void wake_enter(struct kchase_worker *worker)
{
	const struct kchase_job *job = worker->job;
	struct sleeper *sleeper = worker->data;

	worker->gaps.exact = true;
	sleeper->due_ns = kchase_opened_ns(worker->run) +
			  KNOB(job->knobs, PERIOD) * (worker->index + 1) /
				  job->nr_workers;
	sleeper->unserved_ns = sleeper->due_ns;
	init_waitqueue_entry(&sleeper->listener, current);
	add_wait_queue(&worker->run->barrier, &sleeper->listener);
	if (sleeper->waker)
		wake_up_process(sleeper->waker);
}

static kchase_batch_fn *wake_batch(const struct kchase_job *job)
{
	return KNOB(job->knobs, KIND) == KCHASE_WAKE_IPI ? kchase_wake_by_ipi :
							   kchase_wake_by_timer;
}

/* The window may have ended in a delay that no wake-up followed. */
static void wake_pass_end(struct kchase_worker *worker, u64 now_ns)
{
	note_skipped(worker, now_ns, now_ns);
}

static int wake_report(struct kchase_job *job, struct kchase_job_result *result)
{
	struct kchase_worker *worker;

	FIGURE(&result->figures, SKIPPED_PERIODS) = 0;
	kchase_for_each_worker(worker, job) {
		const struct sleeper *sleeper = worker->data;

		FIGURE(&result->figures, SKIPPED_PERIODS) +=
			READ_ONCE(sleeper->skipped);
	}
	return 0;
}

static void stop_waker(struct sleeper *sleeper)
{
	if (!sleeper || !sleeper->waker)
		return;
	kthread_stop(sleeper->waker);
	put_task_struct(sleeper->waker);
	sleeper->waker = NULL;
}

static void wake_leave(struct kchase_worker *worker)
{
	struct sleeper *sleeper = worker->data;

	remove_wait_queue(&worker->run->barrier, &sleeper->listener);
	stop_waker(sleeper);
}

/* For wakers that never began. */
static void wake_release(struct kchase_job *job)
{
	struct kchase_worker *worker;

	kchase_for_each_worker(worker, job)
		stop_waker(worker->data);
}

const struct kchase_workload kchase_wake_workload = {
	.worker_bytes = sizeof(struct sleeper),
	.check = wake_check,
	.memory = wake_memory,
	.steps = { wake_prepare },
	.enter = wake_enter,
	.batch = wake_batch,
	.pass_end = wake_pass_end,
	.leave = wake_leave,
	.release = wake_release,
	.report = wake_report,
};
