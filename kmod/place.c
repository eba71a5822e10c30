// SPDX-License-Identifier: GPL-2.0
/* Where each thread of a run is, and what it shares there. */
#include <linux/topology.h>

#include "core.h"
#include "environment.h"

/* The threads of an unpinned job count as spread evenly over its CPUs. */
static void put_job(struct kchase_job *job)
{
	const struct kchase_cpus *list = &job->knobs->cpus;
	struct kchase_worker *worker;
	u32 i;

	for (i = 0; i < list->count; i++)
		cpumask_set_cpu(list->cpu[i], &job->cpus);
	cpumask_or(&job->run->cpus, &job->run->cpus, &job->cpus);
	kchase_for_each_worker(worker, job) {
		worker->run = job->run;
		worker->job = job;
		worker->index = worker - job->workers;
		worker->pinned = !KNOB(job->knobs, UNPINNED);
		worker->cpu = list->cpu[worker->index % list->count];
	}
}

static void flag_siblings(struct kchase_worker *one,
			  struct kchase_worker *other)
{
	if (one->pinned && other->pinned && one->cpu != other->cpu &&
	    cpumask_test_cpu(other->cpu, topology_sibling_cpumask(one->cpu))) {
		one->shared_core = true;
		other->shared_core = true;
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
		worker->shared_core = worker->shared;
		for (earlier = run->workers; earlier < worker; earlier++) {
			flag_siblings(worker, earlier);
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

	kchase_for_each_job(job, run)
		put_job(job);
	flag_sharing(run);
	kchase_for_each_worker(worker, run)
		worker->has_steal = worker->pinned &&
				    run->environment.steal_clock &&
				    kchase_steal_is_timely(worker->cpu);
}
