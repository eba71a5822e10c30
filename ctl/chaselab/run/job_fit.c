// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/human.h"
#include "lib/jobargs.h"
#include "run/job_fit.h"
#include "util/error.h"

/* The least that a kernel keeps for itself: its code, and its struct pages. */
#define KERNEL_BYTES (16ULL << 20)
#define KERNEL_SHARE 64

static bool check_list(const struct kchase_settings *job, const char *knob,
		       const struct kchase_cpus *list, u64 vcpus,
		       GError **error)
{
	u32 i;

	for (i = 0; i < list->count; i++)
		if (list->cpu[i] >= vcpus)
			return lab_fail(
				error,
				"%s: %s names CPU %u, and the guest has vcpus = %llu",
				job->schema->name, knob, list->cpu[i], vcpus);
	return true;
}

static u64 cpus_needed(const struct kchase_settings *job)
{
	switch (kchase_workload_of(job)) {
	case KCHASE_IPI:
		return 2;
	case KCHASE_WAKE:
		return KNOB(job, KIND) == KCHASE_WAKE_IPI ? 2 : 1;
	case KCHASE_PINGPONG:
		return KNOB(job, THREADS) == KCHASE_NONE ? 2 :
							   KNOB(job, THREADS);
	default:
		return 1;
	}
}

static bool check_cpus(const struct kchase_settings *job, u64 vcpus,
		       GError **error)
{
	if (cpus_needed(job) > vcpus)
		return lab_fail(
			error,
			"%s needs %llu CPUs, and the guest has vcpus = %llu",
			job->schema->name, cpus_needed(job), vcpus);
	return check_list(job, "cpus", &job->cpus, vcpus, error) &&
	       check_list(job,
			  kchase_workload_of(job) == KCHASE_WAKE ? "wakers" :
								   "targets",
			  &job->targets, vcpus, error);
}

bool job_check_fit(const struct settings *settings, GError **error)
{
	g_autofree struct kchase_spec *spec = g_new(struct kchase_spec, 1);
	u64 memory = settings->memory_bytes, bytes = 0, threads = 0;
	struct kchase_error refusal;
	u32 i;

	/* The user's options can give the guest anything. */
	if (settings->qemu_args)
		return true;
	if (jobargs_parse((int)g_strv_length(settings->job), settings->job,
			  JOBARGS_JOBS_ONLY, spec, &refusal))
		return lab_fail(error, "%s", refusal.text);
	for (i = 0; i < spec->nr_jobs; i++) {
		if (!check_cpus(&spec->jobs[i], settings->vcpus, error))
			return false;
		bytes += kchase_job_bytes(&spec->jobs[i]);
		if (KNOB(&spec->jobs[i], THREADS) != KCHASE_NONE)
			threads += KNOB(&spec->jobs[i], THREADS);
	}
	if (threads > settings->vcpus * KCHASE_MAX_CPU_THREADS)
		return lab_fail(
			error,
			"the job has %llu threads, and the limit is %d for each of vcpus = %llu",
			threads, KCHASE_MAX_CPU_THREADS, settings->vcpus);
	return bytes + KERNEL_BYTES + memory / KERNEL_SHARE <= memory ||
	       lab_fail(
		       error,
		       "the job needs %s, which a guest with memory = %s has no room for beside its kernel",
		       human_size((double)bytes).text,
		       settings_value(settings, "memory"));
}
