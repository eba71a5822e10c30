// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "fleet/work.h"
#include "observe/recorder.h"
#include "observe/summary.h"
#include "util/loop.h"

struct recorder {
	const struct fleet *fleet;
	struct perf *perf;
	struct tally *tally;
	struct profile_facts facts;
	u64 start_ns;
	u64 end_ns;
	struct thread_time start;
	u64 start_guest_ns;
};

struct recorder *recorder_new(const struct perf_plan *events,
			      const struct fleet *fleet, GError **error)
{
	struct recorder *recorder = g_new0(struct recorder, 1);
	struct profile_facts *facts = &recorder->facts;
	unsigned int i;

	recorder->fleet = fleet;
	recorder->tally = tally_new();
	for (i = 0; i < fleet->count; i++)
		tally_add_guest(recorder->tally, fleet->members[i].vm->pid);
	facts->plan = *events;
	perf_plan_rates(&facts->plan, fleet->count * fleet->settings->vcpus,
			fleet->settings->warmup_ns +
				fleet->settings->duration_ns);
	recorder->perf = perf_start(&facts->plan, error);
	if (recorder->perf)
		return recorder;
	recorder_free(recorder);
	return NULL;
}

static struct thread_time vcpu_time(const struct fleet *fleet)
{
	struct thread_time sum = {};
	unsigned int i;

	for (i = 0; i < fleet->count; i++) {
		const struct member *member = &fleet->members[i];
		struct thread_time time =
			counter_threads(member->vm->pid, member->vcpu_tids,
					fleet->settings->vcpus);

		sum.run_ns = counter_sum(sum.run_ns, time.run_ns);
		sum.delay_ns = counter_sum(sum.delay_ns, time.delay_ns);
	}
	return sum;
}

static u64 guest_time_ns(const struct fleet *fleet)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < fleet->count; i++)
		sum = counter_sum(sum,
				  counter_guest_ns(fleet->members[i].vm->pid));
	return sum;
}

void recorder_open(struct recorder *recorder)
{
	recorder->start_ns = loop_now_ns();
	recorder->start = vcpu_time(recorder->fleet);
	recorder->start_guest_ns = guest_time_ns(recorder->fleet);
}

void recorder_close(struct recorder *recorder)
{
	struct thread_time end = vcpu_time(recorder->fleet);
	struct profile_facts *facts = &recorder->facts;

	recorder->end_ns = loop_now_ns();
	facts->vcpu_ns = (recorder->end_ns - recorder->start_ns) *
			 recorder->fleet->count *
			 recorder->fleet->settings->vcpus;
	facts->threads.run_ns =
		counter_difference(end.run_ns, recorder->start.run_ns);
	facts->threads.delay_ns =
		counter_difference(end.delay_ns, recorder->start.delay_ns);
	facts->guest_ns = counter_difference(guest_time_ns(recorder->fleet),
					     recorder->start_guest_ns);
}

/* A job's operations were counted in its guest's window, so its exits are too. */
static void set_window(const struct recorder *recorder,
		       const struct member *member, struct tally_guest *guest)
{
	const struct settings *settings = recorder->fleet->settings;
	g_autoptr(json_object) stats = settings->job ? job_work.stats(member) :
						       NULL;
	u64 start_ns = json_get_u64(stats, "window_start_ns", U64_MAX);

	guest->from_ns = recorder->start_ns;
	guest->to_ns = recorder->end_ns;
	if (start_ns > FLEET_CLOCK_MAX_NS || !member->record.clock_known)
		return;
	guest->from_ns = start_ns + member->record.clock_offset_ns;
	guest->to_ns = guest->from_ns + settings->duration_ns;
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

		set_window(recorder, &recorder->fleet->members[i], guest);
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
