// SPDX-License-Identifier: GPL-2.0
/* Which CPU each thread of a run gets. */
#include "core.h"
#include "environment.h"

static u32 threads_on(const struct kchase_worker *worker, u32 cpu)
{
	const struct kchase_worker *earlier;
	u32 count = 0;

	for (earlier = worker->job->workers; earlier < worker; earlier++)
		count += earlier->cpu == cpu;
	return count;
}

/*
 * The first online CPU that nobody has yet. Once all are taken, each in turn,
 * except that a job uses every CPU before it uses one again.
 */
static u32 next_cpu(const struct kchase_worker *worker, int *shared)
{
	u32 laps = worker->index / num_online_cpus();
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (!cpumask_test_cpu(cpu, &worker->run->cpus))
			return cpu;
	do {
		cpu = cpumask_next(*shared, cpu_online_mask);
		*shared = cpu < nr_cpu_ids ? cpu :
					     cpumask_first(cpu_online_mask);
	} while (threads_on(worker, *shared) > laps);
	return *shared;
}

static void put_worker(struct kchase_job *job, struct kchase_worker *worker)
{
	worker->run = job->run;
	worker->job = job;
	worker->index = worker - job->workers;
	worker->pinned = !KNOB(job->knobs, UNPINNED);
}

/* Places the pinned jobs that list their CPUs, or else those that do not. */
static void pin_jobs(struct kchase_run *run, bool listed)
{
	struct kchase_worker *worker;
	struct kchase_job *job;
	int shared = -1;

	kchase_for_each_job(job, run) {
		struct kchase_cpus *list = &job->knobs->cpus;

		if (KNOB(job->knobs, UNPINNED) || listed != !!list->count)
			continue;
		kchase_for_each_worker(worker, job) {
			put_worker(job, worker);
			worker->cpu =
				listed ?
					list->cpu[worker->index % list->count] :
					next_cpu(worker, &shared);
			cpumask_set_cpu(worker->cpu, &run->cpus);
			cpumask_set_cpu(worker->cpu, &job->cpus);
		}
		kchase_for_each_worker(worker, job)
			list->cpu[worker->index] = worker->cpu;
		list->count = job->nr_workers;
		KNOB(job->knobs, CPUS) = list->count;
	}
}

/* The threads of an unpinned job count as spread evenly over its CPUs. */
static void spread_job(struct kchase_job *job)
{
	struct kchase_cpus *list = &job->knobs->cpus;
	struct kchase_worker *worker;
	unsigned int cpu, i;

	if (!list->count)
		for_each_online_cpu(cpu)
			if (list->count < KCHASE_MAX_THREADS)
				list->cpu[list->count++] = cpu;
	KNOB(job->knobs, CPUS) = list->count;
	for (i = 0; i < list->count; i++)
		cpumask_set_cpu(list->cpu[i], &job->cpus);
	cpumask_or(&job->run->cpus, &job->run->cpus, &job->cpus);
	kchase_for_each_worker(worker, job) {
		put_worker(job, worker);
		worker->cpu = list->cpu[worker->index % list->count];
	}
}

static bool may_be_visited(const struct kchase_worker *worker)
{
	const struct kchase_job *job;

	kchase_for_each_job(job, worker->run)
		if (KNOB(job->knobs, UNPINNED) &&
		    cpumask_test_cpu(worker->cpu, &job->cpus))
			return true;
	return false;
}

static void flag_sharing(struct kchase_run *run)
{
	struct kchase_worker *worker, *earlier;

	kchase_for_each_worker(worker, run) {
		worker->first_on_cpu = true;
		worker->shared = may_be_visited(worker) ? KCHASE_NONE : false;
		for (earlier = run->workers; earlier < worker; earlier++) {
			if (earlier->cpu != worker->cpu)
				continue;
			earlier->neighbours++;
			worker->neighbours++;
			if (earlier->pinned && worker->pinned) {
				earlier->shared = true;
				worker->shared = true;
			}
			if (earlier->job == worker->job)
				worker->first_on_cpu = false;
		}
	}
}

void kchase_place(struct kchase_run *run)
{
	struct kchase_worker *worker;
	struct kchase_job *job;

	pin_jobs(run, true);
	pin_jobs(run, false);
	kchase_for_each_job(job, run)
		if (KNOB(job->knobs, UNPINNED))
			spread_job(job);
	flag_sharing(run);
	kchase_for_each_worker(worker, run)
		worker->has_steal = worker->pinned &&
				    run->environment.steal_clock &&
				    kchase_steal_is_timely(worker->cpu);
}
