// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>

#include "chasectl/output/terminal.h"

/* A thread's count can be one short, which below this is over 2%. */
#define FEW_OPS 50

struct sink {
	warning_fn *on_warning;
	void *context;
	u64 job;
};

static __printf(3, 4) void say(const struct sink *sink, const char *code,
			       const char *format, ...)
{
	struct warning warning = { .code = code, .job = sink->job };
	va_list args;

	va_start(args, format);
	vsnprintf(warning.text, sizeof(warning.text), format, args);
	va_end(args);
	sink->on_warning(&warning, sink->context);
}

static void list_job(const struct kchase_result *result,
		     const struct sink *sink)
{
	u32 index = sink->job;
	const struct kchase_job_stats *stats = &result->jobs[index].stats;
	const struct kchase_settings *knobs = &result->spec.jobs[index];
	const char *name = knobs->schema->name;
	const struct kchase_figure *own;

	if (stats->shared_cpus == 1)
		say(sink, "shared_cpus",
		    "job %u (%s) has threads that share a CPU, so its times include the guest's own scheduling",
		    index, name);
	/* A job that is meant to fill the machine cannot help it. */
	if (stats->shared_cores == 1 &&
	    KNOB(knobs, THREADS) < result->environment.cpus)
		say(sink, "shared_cores",
		    "job %u (%s) has threads that share a core with another thread, and so its caches and execution units",
		    index, name);
	if (result->environment.steal_clock == 1 && stats->ops &&
	    !KNOB(knobs, UNPINNED) && stats->steal_ns == KCHASE_NONE)
		say(sink, "no_steal_time",
		    "job %u (%s) has no steal time, since a nohz_full CPU accounts it too late",
		    index, name);
	if (kchase_state_is_final(result->status.state) &&
	    result->status.elapsed_ns &&
	    stats->ops < FEW_OPS * KNOB(knobs, THREADS))
		say(sink, "few_operations",
		    "job %u (%s) completed so few %s that its rate and mean are coarse: use a longer window",
		    index, name, knobs->schema->op_unit);
	kchase_for_each_figure(own, kchase_workload_of(knobs)) {
		u64 value = result->jobs[index].figures.value[own->field.attr];
		struct kchase_error alarm;

		if (!own->alarm || !value || value == KCHASE_NONE)
			continue;
		own->alarm(&alarm, &result->jobs[index].figures);
		say(sink, own->field.name, "job %u (%s) %s", index, name,
		    alarm.text);
	}
}

void warnings_list(const struct kchase_result *result, warning_fn *on_warning,
		   void *context)
{
	const struct kchase_status *status = &result->status;
	struct sink sink = { on_warning, context, KCHASE_NONE };

	if (result->environment.emulated == 1)
		say(&sink, "emulated",
		    "this machine is emulated: the figures are the emulator's, not any hardware's");
	if (status->clock_degraded == 1)
		say(&sink, "clock_degraded",
		    "the kernel fell back to a coarse clock during the run: do not trust its times");
	if (status->store_blocked == 1)
		say(&sink, "store_blocked",
		    "a thread had to wait for one that was far behind, which adds false stalls: use a longer interval");
	if (status->dropped_samples && status->dropped_samples != KCHASE_NONE)
		say(&sink, "dropped_samples",
		    "the oldest %llu samples were dropped; the totals still include them",
		    status->dropped_samples);
	for (sink.job = 0; sink.job < result->spec.nr_jobs; sink.job++)
		list_job(result, &sink);
}

static void print_warning(const struct warning *warning, void *context)
{
	(void)context;
	warnx("warning: %s", warning->text);
}

void warnings_print(const struct kchase_result *result)
{
	fflush(stdout);
	warnings_list(result, print_warning, NULL);
}
