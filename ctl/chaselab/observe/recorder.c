// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "observe/recorder.h"
#include "observe/summary.h"
#include "util/loop.h"

struct recorder {
	const struct observed *guests;
	struct perf *perf;
	struct tally *tally;
	struct profile_facts facts;
	u64 start_ns;
	u64 end_ns;
	struct thread_time start;
	u64 start_guest_ns;
};

struct recorder *recorder_new(const struct perf_plan *events,
			      const struct observed *guests, GError **error)
{
	struct recorder *recorder = g_new0(struct recorder, 1);
	struct profile_facts *facts = &recorder->facts;
	unsigned int i;

	recorder->guests = guests;
	recorder->tally = tally_new();
	for (i = 0; i < guests->count; i++)
		tally_add_guest(recorder->tally,
				machine_process(guests->machines[i])->pid);
	facts->plan = *events;
	perf_plan_rates(&facts->plan, guests->count * guests->settings->vcpus,
			guests->settings->warmup_ns +
				guests->settings->duration_ns);
	recorder->perf = perf_start(&facts->plan, error);
	if (recorder->perf)
		return recorder;
	recorder_free(recorder);
	return NULL;
}

static struct thread_time vcpu_time(const struct observed *guests)
{
	struct thread_time sum = {};
	unsigned int i;

	for (i = 0; i < guests->count; i++) {
		const struct machine_process *process =
			machine_process(guests->machines[i]);
		struct thread_time time = counter_threads(
			process->pid, process->vcpu_tids, process->vcpus);

		sum.run_ns = counter_sum(sum.run_ns, time.run_ns);
		sum.delay_ns = counter_sum(sum.delay_ns, time.delay_ns);
	}
	return sum;
}

static u64 guest_time_ns(const struct observed *guests)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < guests->count; i++)
		sum = counter_sum(
			sum,
			counter_guest_ns(
				machine_process(guests->machines[i])->pid));
	return sum;
}

void recorder_open(struct recorder *recorder)
{
	recorder->start_ns = loop_now_ns();
	recorder->start = vcpu_time(recorder->guests);
	recorder->start_guest_ns = guest_time_ns(recorder->guests);
}

void recorder_close(struct recorder *recorder)
{
	struct thread_time end = vcpu_time(recorder->guests);
	struct profile_facts *facts = &recorder->facts;

	recorder->end_ns = loop_now_ns();
	facts->vcpu_ns = (recorder->end_ns - recorder->start_ns) *
			 recorder->guests->count *
			 recorder->guests->settings->vcpus;
	facts->threads.run_ns =
		counter_difference(end.run_ns, recorder->start.run_ns);
	facts->threads.delay_ns =
		counter_difference(end.delay_ns, recorder->start.delay_ns);
	facts->guest_ns = counter_difference(guest_time_ns(recorder->guests),
					     recorder->start_guest_ns);
}

/* A job's operations were counted in its guest's window, so its exits are too. */
static void set_window(const struct recorder *recorder, u64 start_ns,
		       struct tally_guest *guest)
{
	guest->from_ns = start_ns ?: recorder->start_ns;
	guest->to_ns =
		start_ns ? start_ns + recorder->guests->settings->duration_ns :
			   recorder->end_ns;
}

/* False if the copy has no addresses. */
static bool name_hits(struct tally_guest *guest, int fd)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	FILE *copy = fopen(path, "re");
	u64 symbols;

	if (!copy)
		return false;
	symbols = symbols_resolve(guest->hits, copy);
	fclose(copy);
	return symbols;
}

json_object *recorder_finish(struct recorder *recorder,
			     const struct kallsyms *symbols,
			     json_object *counters, GError **error)
{
	struct tally *tally = recorder->tally;
	unsigned int i;

	for (i = 0; i < tally->guests->len; i++) {
		struct tally_guest *guest = tally->guests->pdata[i];

		set_window(recorder, recorder->guests->starts_ns[i], guest);
		recorder->facts.elapsed_ns = guest->to_ns - guest->from_ns;
	}
	if (!perf_collect(recorder->perf, tally, error))
		return NULL;
	if (tally->timer)
		perf_plan_fell_back(&recorder->facts.plan);
	for (i = 0; i < tally->guests->len; i++)
		if (!name_hits(tally->guests->pdata[i],
			       kallsyms_fd(symbols, i)))
			recorder->facts.without_symbols++;
	recorder->facts.halt_poll_ns =
		counter_sum(json_get_u64(counters, "kvm.halt_poll_success_ns",
					 SAMPLE_UNKNOWN),
			    json_get_u64(counters, "kvm.halt_poll_fail_ns",
					 SAMPLE_UNKNOWN));
	return summary_new(tally, &recorder->facts);
}

void recorder_free(struct recorder *recorder)
{
	perf_free(recorder->perf);
	tally_free(recorder->tally);
	g_free(recorder);
}
