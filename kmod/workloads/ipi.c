// SPDX-License-Identifier: GPL-2.0
/* ipi: a call that returns only once every target CPU has run, as a TLB flush. */
#include <linux/smp.h>

#include "workload.h"

static int ipi_check(struct kchase_job *job, struct kchase_error *error)
{
	struct kchase_cpus *targets = &job->knobs->targets;
	unsigned int cpu, i;

	if (!targets->count)
		for_each_online_cpu(cpu)
			if (targets->count < KCHASE_MAX_THREADS)
				targets->cpu[targets->count++] = cpu;
	KNOB(job->knobs, TARGETS) = targets->count;

	for_each_cpu(cpu, &job->cpus) {
		bool has_other = false;

		for (i = 0; i < targets->count; i++)
			has_other |= targets->cpu[i] != cpu;
		if (!has_other)
			return kchase_refuse(
				error, -EINVAL,
				"ipi: targets must have at least one online CPU besides the sender's, CPU %u",
				cpu);
	}
	/* Losing a target would quietly make the calls cheaper. */
	for (i = 0; i < targets->count; i++)
		cpumask_set_cpu(targets->cpu[i], &job->run->cpus);
	return 0;
}

static int ipi_create(struct kchase_job *job)
{
	const struct kchase_cpus *targets = &job->knobs->targets;
	u32 i;

	for (i = 0; i < targets->count; i++) {
		cpumask_set_cpu(targets->cpu[i], job->data);
		if (!cpu_online(targets->cpu[i]))
			return kchase_job_fail(job, -ENODEV,
					       "a target CPU went offline");
	}
	return 0;
}

static void kchase_ipi_answer(void *unused)
{
}

static noinline u64 kchase_ipi_call(struct kchase_worker *worker, u64 ops)
{
	u64 think_ns = KNOB(worker->job->knobs, THINK), done = 0;
	unsigned long tick = kchase_tick();

	do {
		u64 sent_ns;

		if (think_ns)
			kchase_think(worker, think_ns);
		preempt_disable();
		sent_ns = kchase_now(worker);
		smp_call_function_many(worker->job->data, kchase_ipi_answer,
				       NULL, true);
		kchase_time_op(worker, sent_ns, kchase_now(worker));
		preempt_enable();
	} while (++done < ops && kchase_tick() == tick);
	return done;
}

static kchase_batch_fn *ipi_batch(const struct kchase_job *job)
{
	return kchase_ipi_call;
}

const struct kchase_workload kchase_ipi_workload = {
	.job_bytes = sizeof(struct cpumask),
	.check = ipi_check,
	.create = ipi_create,
	.batch = ipi_batch,
};
