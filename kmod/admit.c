// SPDX-License-Identifier: GPL-2.0
/* Does this machine have what a request needs? Nothing here changes it. */
#include <linux/cpu.h>

#include <kchase/units.h>

#include "alloc.h"
#include "environment.h"
#include "topology.h"
#include "workload.h"

static int check_online(const struct kchase_settings *job, u32 id,
			const struct kchase_cpus *list,
			struct kchase_error *error)
{
	u32 i;

	for (i = 0; i < list->count; i++)
		if (list->cpu[i] >= nr_cpu_ids || !cpu_online(list->cpu[i]))
			return kchase_refuse(
				error, -ENODEV,
				"%s: %s names CPU %u, which is not online: the online CPUs are %*pbl",
				job->schema->name,
				kchase_knob_by_id(job->schema, id)->name,
				list->cpu[i], cpumask_pr_args(cpu_online_mask));
	return 0;
}

static int check_job(const struct kchase_run *run,
		     const struct kchase_settings *job,
		     struct kchase_error *error)
{
	bool wake = kchase_workload_of(job) == KCHASE_WAKE;

	if (KNOB(job, UNPINNED) && run->window.clock.raw)
		return kchase_refuse(
			error, -EOPNOTSUPP,
			"%s: unpinned needs a clock that all CPUs agree on: boot with a finer clocksource, such as tsc or kvm-clock",
			job->schema->name);
	return check_online(job, KCHASE_A_KNOB_CPUS, &job->cpus, error) ?:
		       check_online(job,
				    wake ? KCHASE_A_KNOB_WAKERS :
					   KCHASE_A_KNOB_TARGETS,
				    &job->targets, error);
}

static int add_jobs(struct kchase_run *run, struct kchase_error *error)
{
	struct kchase_job *job;
	u32 total = 0;

	kchase_for_each_job(job, run) {
		struct kchase_settings *knobs =
			&run->spec.jobs[job - run->jobs];

		job->run = run;
		job->index = job - run->jobs;
		job->knobs = knobs;
		job->workload = kchase_workloads[kchase_workload_of(knobs)];
		job->setup_ns = KCHASE_NONE;
		job->nr_workers = KNOB(knobs, THREADS);
		total += job->nr_workers;
	}
	run->workers =
		kchase_alloc(total * sizeof(*run->workers), NUMA_NO_NODE);
	if (!run->workers)
		return kchase_refuse(error, -ENOMEM, "no memory for %u threads",
				     total);
	kchase_for_each_job(job, run) {
		job->workers = run->workers + run->nr_workers;
		run->nr_workers += job->nr_workers;
	}
	return 0;
}

static void lay_grid(struct kchase_run *run)
{
	const struct kchase_settings *options = &run->spec.options;
	struct kchase_window *window = &run->window;
	u64 wanted = U64_MAX;

	window->interval_ns = KNOB(options, INTERVAL);
	run->duration_ns = KNOB(options, DURATION);
	if (KNOB(options, INTERVALS) != KCHASE_NONE)
		run->duration_ns =
			KNOB(options, INTERVALS) * window->interval_ns;
	if (run->duration_ns != KCHASE_NONE)
		wanted = DIV_ROUND_UP(run->duration_ns, window->interval_ns);

	window->nr_rows = min(wanted, KNOB(options, KEEP) + KCHASE_ROWS_AHEAD);
	window->row_limit = window->nr_rows;
}

/* All that the core allocates for @job. A thread's task is under two stacks. */
static u64 core_bytes(const struct kchase_job *job)
{
	u64 per_thread = kchase_valloc_cost(kchase_ring_bytes(job->run)) +
			 kchase_valloc_cost(kchase_gaps_bytes(job)) +
			 2 * kchase_alloc_cost(sizeof(struct kchase_hist)) +
			 kchase_alloc_cost(job->workload->worker_bytes) +
			 3 * THREAD_SIZE;

	return kchase_alloc_cost(job->workload->job_bytes) +
	       job->nr_workers * per_thread;
}

/* Lowers @left by what the core needs. */
static int check_core_memory(struct kchase_run *run, u64 *left,
			     struct kchase_error *error)
{
	struct kchase_job *job;
	u64 need = 0;

	kchase_for_each_job(job, run)
		need += core_bytes(job);
	if (need > *left)
		return kchase_refuse(
			error, -ENOMEM,
			"run: keep %llu with %u threads needs %llu MiB of memory, keep_gaps %llu included, and the limit is the %llu MiB available",
			KNOB(&run->spec.options, KEEP), run->nr_workers,
			DIV_ROUND_UP(need, SZ_1M),
			KNOB(&run->spec.options, KEEP_GAPS), *left / SZ_1M);
	*left -= need;
	return 0;
}

static int check_memory(struct kchase_run *run, u64 left,
			struct kchase_error *error)
{
	char text[KCHASE_UNIT_LEN];
	struct kchase_job *job;

	kchase_for_each_job(job, run) {
		const struct kchase_settings *knobs = job->knobs;
		u64 need = job->workload->memory ? job->workload->memory(job) :
						   0;

		run->needs_room |= knobs->nodes.count;
		if (need <= left) {
			left -= need;
			continue;
		}
		kchase_error_set(error, "%s: ", knobs->schema->name);
		if (KNOB(knobs, SIZE))
			kchase_error_add(error, "size %s",
					 kchase_format_size(text,
							    KNOB(knobs, SIZE)));
		else
			kchase_error_add(error, "the job");
		if (KNOB(knobs, FLUSH))
			kchase_error_add(
				error, " with flush %s",
				kchase_format_size(text, KNOB(knobs, FLUSH)));
		kchase_error_add(
			error,
			" needs %llu MiB of memory, and the limit is the %llu MiB available",
			DIV_ROUND_UP(need, SZ_1M), left / SZ_1M);
		return -ENOMEM;
	}
	run->needs_room |= left / 2 < kchase_results_bytes(NUMA_NO_NODE);
	return 0;
}

static int check_crowding(struct kchase_run *run, struct kchase_error *error)
{
	struct kchase_worker *worker;

	kchase_for_each_worker(worker, run)
		if (worker->neighbours >= KCHASE_MAX_CPU_THREADS)
			return kchase_refuse(
				error, -ERANGE,
				"threads and cpus put %u threads on CPU %u, and the limit is %d: more would starve every other task there",
				worker->neighbours + 1, worker->cpu,
				KCHASE_MAX_CPU_THREADS);
	return 0;
}

static int fit(struct kchase_run *run, struct kchase_machine *machine,
	       struct kchase_error *error)
{
	u64 *left = &machine->available_bytes;
	struct kchase_job *job;
	int err = 0;
	u32 i;

	for (i = 0; !err && i < run->spec.nr_jobs; i++)
		err = check_job(run, &run->spec.jobs[i], error);
	err = err ?: kchase_spec_place(&run->spec, machine, error);
	err = err ?: add_jobs(run, error);
	if (err)
		return err;
	kchase_place(run);

	*left = kchase_available_bytes() + kchase_results_bytes(NUMA_NO_NODE);
	err = check_core_memory(run, left, error);
	err = err ?: kchase_spec_size(&run->spec, machine, run->figures, error);
	kchase_for_each_job(job, run)
		if (!err && job->workload->check)
			err = job->workload->check(job, error);
	return err ?: check_memory(run, *left, error);
}

int kchase_admit(struct kchase_run *run, struct kchase_error *error)
{
	struct kchase_machine machine;
	int err;

	kchase_clock_choose(&run->window.clock);
	if (run->window.clock.resolution_ns == KCHASE_NONE)
		return kchase_refuse(
			error, -EOPNOTSUPP,
			"this kernel's clocks move only at the tick: boot it with a finer clocksource, such as tsc or kvm-clock");
	lay_grid(run);

	cpus_read_lock();
	kchase_environment_get(&run->environment, &run->window.clock);
	run->environment.seed = KNOB(&run->spec.options, SEED);
	if (kchase_machine_get(&machine, &run->environment))
		err = kchase_refuse(error, -ENOMEM,
				    "no memory for the request");
	else
		err = fit(run, &machine, error);
	cpus_read_unlock();
	kchase_machine_put(&machine);
	return err ?: check_crowding(run, error);
}
