// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/attempt.h"
#include "fleet/caveats.h"
#include "fleet/disturbance.h"
#include "fleet/events.h"
#include "fleet/hooks.h"
#include "fleet/network.h"
#include "fleet/tracing.h"
#include "fleet/work.h"
#include "host/counters.h"
#include "host/describe.h"
#include "host/topology.h"
#include "host/traits.h"
#include "machine/qemu.h"
#include "observe/ledger.h"
#include "observe/monitor.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"

/**
 * struct attempt - one repeat, as it runs
 * @fleet: its members
 * @host: for events
 * @observer: the caller's
 * @observed: what that one is shown
 * @shown: for each guest there, its place in the fleet
 * @monitor: samples the host
 * @ledger: reads its other counters
 * @disturbance: looks for other work
 * @resident_bytes: of each member, as the window closed
 * @profile: --profile was given
 * @trace: so was --trace
 * @tracing: does that, or is NULL
 * @outcome: for the writer
 */
struct attempt {
	struct fleet *fleet;
	struct host *host;
	struct observer *observer;
	struct observed observed;
	unsigned int *shown;
	struct monitor *monitor;
	struct ledger *ledger;
	struct disturbance disturbance;
	u64 *resident_bytes;
	bool profile;
	bool trace;
	struct tracing *tracing;
	struct repeat_outcome outcome;
};

/* If not, this host's counters would pass for those of a guest elsewhere. */
static bool runs_here(const struct fleet *fleet)
{
	const struct settings *group;

	for_each_group(group, fleet->settings)
		if (group->on == ON_SSH && group->role == ROLE_MEASURED &&
		    !settings_qemus(group))
			return false;
	return true;
}

/* NULL if it does not hold all of the fleet. */
static const char *fleet_cgroup(const struct fleet *fleet)
{
	return settings_any_on(fleet->settings, ON_SSH) ?
		       NULL :
		       cgroups_fleet_dir(fleet->groups);
}

static void save_host_sample(const struct host_sample *sample, void *data)
{
	struct fleet *fleet = data;
	GError *error = NULL;

	if (!repeat_writer_host(fleet->writer, sample, &error))
		fleet_abort(fleet, error);
}

static void blame(void *data, unsigned int guest, const char *what)
{
	const struct attempt *attempt = data;

	fleet_fail(&attempt->fleet->members[attempt->shown[guest]], "%s", what);
}

/* A job on the host is kernel threads, which its cgroup knows nothing of. */
static void watch(struct attempt *attempt, struct member *member)
{
	const struct machine_process *process =
		machine_process(member->machine);
	const struct fleet *fleet = attempt->fleet;
	bool booted = member_is_booted(member);
	const struct monitor_guest guest = {
		process->pid, process->vcpu_tids, process->vcpus,
		booted || (member->settings->on == ON_HOST &&
			   !member->settings->job) ?
			cgroups_guest_dir(fleet->groups, member->index) :
			NULL,
		booted && fleet->kvm ? member->machine : NULL
	};
	struct observed *observed = &attempt->observed;

	monitor_add_guest(attempt->monitor, &guest);
	if (guest.cgroup_dir)
		ledger_add_cgroup(attempt->ledger, member->settings->name,
				  guest.cgroup_dir);
	if (!process->vcpus || !member_is_measured(member))
		return;
	observed->kvm = process->kvm;
	attempt->shown[observed->count] = member->index;
	observed->machines[observed->count++] = member->machine;
	observed->vcpus += process->vcpus;
}

static bool apply_limits(struct fleet *fleet)
{
	struct member *member;

	fleet->phase = "limiting memory";
	if (!fleet_well(fleet) || !cgroups_limit(fleet->groups, &fleet->error))
		return false;
	for_each_member(member, fleet)
		if (!fleet_set_policy(member, true, &fleet->error))
			return false;
	return true;
}

static void lift_limits(struct fleet *fleet)
{
	struct member *member;

	cgroups_unlimit(fleet->groups);
	for_each_member(member, fleet)
		fleet_set_policy(member, false, NULL);
}

static bool get_ready(struct attempt *attempt)
{
	struct observer *observer = attempt->observer;
	struct fleet *fleet = attempt->fleet;
	g_autoptr(GError) error = NULL;
	struct member *member;

	if (attempt->trace)
		attempt->tracing = tracing_new(fleet, attempt->host);
	if (fleet->error || !fleet_boot(fleet) || !work_prepare(fleet) ||
	    !events_prepare(fleet, attempt->host, attempt->monitor) ||
	    !fleet_sync_clocks(fleet))
		return false;
	for_each_member(member, fleet)
		watch(attempt, member);
	if (attempt->profile && !attempt->observed.count)
		warning_add(fleet->warnings, "no_profile",
			    REPEAT_NO_PROFILE
			    "all that it measures is on the host");
	fleet->phase = "preparing to profile";
	if (!observer->ready(observer, &attempt->observed, &error))
		return fleet_well(fleet) &&
		       fleet_abort(fleet, g_steal_pointer(&error));
	events_trace(fleet->events, attempt->tracing);
	if (!tracing_start(attempt->tracing) || !apply_limits(fleet))
		return false;
	disturbance_prepare(&attempt->disturbance);
	return true;
}

static bool run_window(struct attempt *attempt)
{
	struct observer *observer = attempt->observer;
	struct fleet *fleet = attempt->fleet;
	struct member *member;
	bool ok;

	/* It is the slowest to read, and so stays outside the others' windows. */
	ledger_open(attempt->ledger);
	observer->open(observer);
	attempt->outcome.under[CONDITION_PROFILED] = attempt->profile;
	attempt->outcome.under[CONDITION_TRACED] = attempt->trace;
	disturbance_open(&attempt->disturbance);
	tracing_tell(attempt->tracing, NEWS_OPEN, NULL);
	/* Both readings follow their edge, so each guest's span the window. */
	fleet->window_start_ns = loop_now_ns();
	attempt->outcome.opened = true;
	attempt->outcome.window_start_ns = fleet->window_start_ns;
	if (runs_here(fleet))
		monitor_start(attempt->monitor);
	ok = work_measure(fleet);
	attempt->outcome.window_end_ns = loop_now_ns();
	monitor_stop(attempt->monitor);
	tracing_tell(attempt->tracing, NEWS_CLOSE, NULL);
	observer->close(observer);
	if (runs_here(fleet))
		attempt->outcome.ledger = ledger_close(attempt->ledger);
	disturbance_close(&attempt->disturbance);
	if (!events_close(fleet->events) || !ok || !work_finish(fleet))
		return false;
	/* This walks page tables, and so waits until nothing is measured. */
	for_each_member(member, fleet)
		if (machine_process(member->machine)->vcpus)
			attempt->resident_bytes[member->index] =
				counter_resident_bytes(
					machine_process(member->machine)->pid);
	return true;
}

/* Returns false if a QEMU is left behind. */
static bool run_fleet(struct attempt *attempt)
{
	struct fleet *fleet = attempt->fleet;
	bool ok = get_ready(attempt) && work_warm_up(fleet) &&
		  run_window(attempt),
	     gone;

	lift_limits(fleet);
	if (ok && work_collect(fleet) && tracing_stop(attempt->tracing))
		fleet_resync_clocks(fleet);
	fleet->phase = "saving";
	gone = fleet_kill(fleet);
	attempt->outcome.events = events_record(fleet->events);
	g_clear_pointer(&fleet->events, events_free);
	return gone;
}

static void note_start(struct attempt *attempt, const struct member *member,
		       u64 start_ns)
{
	unsigned int i;

	for (i = 0; i < attempt->observed.count; i++)
		if (attempt->shown[i] == member->index &&
		    start_ns <= FLEET_CLOCK_MAX_NS &&
		    member->record.clock_known)
			attempt->observed.starts_ns[i] =
				start_ns + member->record.clock_offset_ns;
}

/* Only one guest's statistics are parsed at a time. */
static bool save_guest(struct attempt *attempt, struct member *member,
		       GError **error)
{
	u64 resident_bytes = attempt->resident_bytes[member->index];
	const struct guest_image *image = member->image;
	struct guest_record record = member->record;
	g_autoptr(json_object) stats = member->kind && member->kind->stats ?
					       member->kind->stats(member) :
					       NULL;
	g_autoptr(json_object) counters =
		monitor_guest_counters(attempt->monitor, member->index);
	g_autoptr(json_object) machine = machine_describe(member->machine);

	note_start(attempt, member,
		   json_get_u64(stats, "window_start_ns", U64_MAX));
	if (counters && resident_bytes && resident_bytes != SAMPLE_UNKNOWN)
		json_set_u64(counters, "resident_bytes", resident_bytes);
	if (image) {
		record.kernel = image->kernel->release;
		record.kernel_digest = image->kernel_digest;
		record.command_digest = image->command_digest;
	}
	record.stats = stats;
	record.counters = counters;
	tracing_settle(attempt->tracing, member, &record);
	return repeat_writer_guest(attempt->fleet->writer, member->index,
				   machine, &record, error);
}

/* One warning for the fleet: overcommit gives every guest the same lockup. */
static void warn_of_kernels(struct fleet *fleet)
{
	const struct member *member, *first = NULL;
	unsigned int count = 0;

	for_each_member(member, fleet)
		if (member->machine &&
		    machine_console(member->machine)->trouble && !count++)
			first = member;
	if (first)
		warning_add(
			fleet->warnings, "guest_trouble",
			"the kernels of %u of %u guests reported trouble; guest %u's console has: %.200s",
			count, fleet->count, first->index,
			machine_console(first->machine)->trouble);
}

static bool save(struct attempt *attempt, GError **error)
{
	g_autoptr(json_object) counters =
		monitor_fleet_counters(attempt->monitor);
	struct repeat_outcome *outcome = &attempt->outcome;
	struct observer *observer = attempt->observer;
	struct fleet *fleet = attempt->fleet;
	struct member *member;

	if (fleet->error) {
		g_propagate_error(error, g_steal_pointer(&fleet->error));
		return false;
	}
	for_each_member(member, fleet)
		if (member->machine && !save_guest(attempt, member, error))
			return false;
	warn_of_kernels(fleet);
	if (counters)
		disturbance_record(&attempt->disturbance, counters,
				   outcome->window_end_ns -
					   outcome->window_start_ns);
	outcome->failure = fleet->failure;
	outcome->counters = counters;
	outcome->warnings = fleet->warnings;
	if (runs_here(fleet))
		caveats_warn(fleet, outcome);
	return (fleet->failure ||
		(tracing_save(attempt->tracing, error) &&
		 observer->finish(observer, fleet->writer, outcome, error))) &&
	       repeat_writer_finish(fleet->writer, outcome, error);
}

static json_object *describe(const struct fleet *fleet)
{
	const struct settings *guests = settings_booted(fleet->settings);
	const struct arch *arch = arch_native();
	json_object *host = describe_host();

	json_set_text(host, "qemu",
		      guests && guests->qemu ? qemu_version(guests->qemu) :
		      arch		     ? qemu_version(arch->qemu) :
					       NULL);
	/* It decides what refaults and pressure are counted for. */
	json_set_bool(host, "cgroups", fleet_cgroup(fleet));
	return host;
}

/* Between the hooks. The line after runs even if all else has failed. */
static bool run_and_save(struct attempt *attempt, GError **error)
{
	struct fleet *fleet = attempt->fleet;
	g_autoptr(GError) late = NULL;
	GPid before = 0, after = 0;
	bool gone = true;

	if (hook_run(fleet, "before", false, &before, &fleet->error)) {
		attempt->outcome.host = runs_here(fleet) ? describe(fleet) :
							   NULL;
		gone = run_fleet(attempt);
	} else {
		process_kill(&before);
	}
	if (!hook_run(fleet, "after", true, &after, &late) && fleet->error)
		note("%s", late->message);
	process_kill(&before);
	process_kill(&after);
	if (!save(attempt, error))
		return false;
	/* It still holds memory, and perhaps a CPU, that the next would miss. */
	if (!gone)
		return lab_fail(
			error,
			"the repeat is saved, but a QEMU is stuck in the host's kernel: see dmesg");
	return !late ||
	       lab_fail(error, "the repeat is saved, but %s", late->message);
}

bool attempt_run(struct fleet *fleet, struct host *host,
		 struct observer *observer,
		 const struct repeat_options *options, GError **error)
{
	g_autofree struct machine **machines =
		g_new0(struct machine *, fleet->count);
	g_autofree unsigned int *shown = g_new0(unsigned int, fleet->count);
	g_autofree u64 *resident_bytes = g_new0(u64, fleet->count);
	g_autofree u64 *starts_ns = g_new0(u64, fleet->count);
	g_autoptr(json_object) pool = topology_describe(&fleet->cpus);
	struct attempt attempt = {
		.fleet = fleet,
		.host = host,
		.observer = observer,
		.observed = { fleet->settings, fleet->kvm, fleet->grace_ns, 0,
			      0, machines, starts_ns, blame, &attempt },
		.shown = shown,
		.monitor = monitor_new(fleet->settings->interval_ns,
				       fleet_cgroup(fleet), save_host_sample,
				       fleet),
		.ledger = ledger_new(),
		.disturbance = { .fleet = fleet, .outer = options->outer },
		.resident_bytes = resident_bytes,
		.profile = options->profile,
		.trace = options->trace,
		.outcome = { .guests = fleet->count,
			     .under[CONDITION_EMULATED] =
				     !fleet->kvm &&
				     settings_booted(fleet->settings),
			     .under[CONDITION_NESTED] = host_traits()->nested,
			     .under[CONDITION_INSTRUCTION_CLOCK] =
				     host_traits()->instruction_clock,
			     .remote = options->remote,
			     .network = network_kind(fleet->network),
			     .pool = runs_here(fleet) ? pool : NULL },
	};
	bool saved = run_and_save(&attempt, error);
	struct member *member;

	observer->end(observer);
	saved = tracing_free(attempt.tracing, saved ? error : NULL) && saved;
	monitor_free(attempt.monitor);
	ledger_free(attempt.ledger);
	disturbance_clear(&attempt.disturbance);
	json_object_put(attempt.outcome.host);
	json_object_put(attempt.outcome.ledger);
	g_clear_pointer(&attempt.outcome.events, g_array_unref);
	for_each_member(member, fleet)
		if (member->work)
			member->kind->release(member);
	return saved;
}
