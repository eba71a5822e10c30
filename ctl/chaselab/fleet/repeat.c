// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/caveats.h"
#include "fleet/disturbance.h"
#include "fleet/placement.h"
#include "fleet/repeat.h"
#include "fleet/work.h"
#include "host/describe.h"
#include "host/topology.h"
#include "host/traits.h"
#include "machine/qemu.h"
#include "observe/monitor.h"
#include "util/error.h"
#include "util/loop.h"

struct attempt {
	struct fleet *fleet;
	const struct work *work;
	struct observer *observer;
	struct observed observed;
	struct monitor *monitor;
	struct disturbance disturbance;
	bool profile;
	struct repeat_outcome outcome;
};

static void save_host_sample(const struct host_sample *sample, void *data)
{
	struct fleet *fleet = data;
	GError *error = NULL;

	if (!repeat_writer_host(fleet->writer, sample, &error))
		fleet_abort(fleet, error);
}

static void blame(void *data, unsigned int guest, const char *what)
{
	struct fleet *fleet = data;

	fleet_fail(&fleet->members[guest], "%s", what);
}

static bool get_ready(struct attempt *attempt)
{
	struct observer *observer = attempt->observer;
	struct fleet *fleet = attempt->fleet;
	g_autoptr(GError) error = NULL;
	struct member *member;

	if (!fleet_boot(fleet) || !attempt->work->prepare(fleet) ||
	    !fleet_sync_clocks(fleet))
		return false;
	kchase_for_each_member(member, fleet) {
		const struct machine_process *process =
			machine_process(member->machine);
		const struct monitor_guest guest = {
			process->pid, process->vcpu_tids, process->vcpus,
			process->cgroup_dir, fleet->kvm ? member->machine : NULL
		};

		attempt->observed.machines[member->index] = member->machine;
		monitor_add_guest(attempt->monitor, &guest);
	}
	fleet->phase = "preparing to profile";
	if (!observer->ready(observer, &attempt->observed, &error))
		return fleet_well(fleet) &&
		       fleet_abort(fleet, g_steal_pointer(&error));
	fleet->phase = "limiting memory";
	if (!fleet_well(fleet) || !cgroups_limit(fleet->groups, &fleet->error))
		return false;
	disturbance_prepare(&attempt->disturbance);
	return true;
}

static bool run_window(struct attempt *attempt)
{
	struct observer *observer = attempt->observer;
	bool ok;

	observer->open(observer);
	attempt->outcome.profiled = attempt->profile;
	disturbance_open(&attempt->disturbance);
	/* Both readings follow their edge, so each guest's span the window. */
	attempt->fleet->window_start_ns = loop_now_ns();
	attempt->outcome.window_start_ns = attempt->fleet->window_start_ns;
	monitor_start(attempt->monitor);
	ok = attempt->work->measure(attempt->fleet);
	attempt->outcome.window_end_ns = loop_now_ns();
	monitor_stop(attempt->monitor);
	observer->close(observer);
	disturbance_close(&attempt->disturbance);
	return ok;
}

/* Returns false if a QEMU is left behind. */
static bool run_fleet(struct attempt *attempt)
{
	const struct work *work = attempt->work;
	struct fleet *fleet = attempt->fleet;

	if (get_ready(attempt) && work->begin(fleet) && run_window(attempt) &&
	    (!work->collect || work->collect(fleet)))
		fleet_resync_clocks(fleet);
	fleet->phase = "saving";
	cgroups_unlimit(fleet->groups);
	return fleet_kill(fleet);
}

/* Only one guest's statistics are parsed at a time. */
static bool save_guest(struct attempt *attempt, struct member *member,
		       GError **error)
{
	struct fleet *fleet = attempt->fleet;
	struct guest_record record = member->record;
	g_autoptr(json_object) stats =
		attempt->work->stats ? attempt->work->stats(member) : NULL;
	g_autoptr(json_object) counters =
		monitor_guest_counters(attempt->monitor, member->index);
	g_autoptr(json_object) machine = machine_describe(member->machine);
	u64 start_ns = json_get_u64(stats, "window_start_ns", U64_MAX);

	if (start_ns <= FLEET_CLOCK_MAX_NS && record.clock_known)
		attempt->observed.starts_ns[member->index] =
			start_ns + record.clock_offset_ns;
	record.machine = machine;
	record.kernel = fleet->image->kernel->release;
	record.kernel_digest = fleet->image->kernel_digest;
	record.command_digest = fleet->image->command_digest;
	record.stats = stats;
	record.counters = counters;
	return repeat_writer_guest(fleet->writer, member->index, &record,
				   error);
}

/* One warning for the fleet: overcommit gives every guest the same lockup. */
static void warn_of_kernels(struct fleet *fleet)
{
	const struct member *member, *first = NULL;
	unsigned int count = 0;

	kchase_for_each_member(member, fleet)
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
	kchase_for_each_member(member, fleet)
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
	caveats_warn(fleet, outcome);
	return (fleet->failure ||
		observer->finish(observer, fleet->writer, outcome, error)) &&
	       repeat_writer_finish(fleet->writer, outcome, error);
}

static bool run_and_save(struct fleet *fleet, struct observer *observer,
			 const struct repeat_options *options, GError **error)
{
	g_autofree struct machine **machines =
		g_new0(struct machine *, fleet->count);
	g_autofree u64 *starts_ns = g_new0(u64, fleet->count);
	g_autoptr(json_object) host = describe_host();
	g_autoptr(json_object) pool = topology_describe(&fleet->cpus);
	const struct arch *arch = arch_native();
	struct attempt attempt = {
		.fleet = fleet,
		.work = fleet->settings->job ? &job_work : &command_work,
		.observer = observer,
		.observed = { fleet->settings, fleet->kvm, fleet->grace_ns,
			      fleet->count, machines, starts_ns, blame, fleet },
		.monitor = monitor_new(fleet->settings->interval_ns,
				       cgroups_fleet_dir(fleet->groups),
				       save_host_sample, fleet),
		.disturbance = { .fleet = fleet, .outer = options->outer },
		.profile = options->profile,
		.outcome = { .guests = fleet->count,
			     .emulated = !fleet->kvm,
			     .nested = host_traits()->nested,
			     .instruction_clock =
				     host_traits()->instruction_clock,
			     .host = host,
			     .pool = pool },
	};
	struct member *member;
	bool gone, saved;

	json_set_text(host, "qemu", arch ? qemu_version(arch->qemu) : NULL);
	/* It decides what refaults and pressure are counted for. */
	json_set_bool(host, "cgroups", cgroups_fleet_dir(fleet->groups));
	gone = run_fleet(&attempt);
	saved = save(&attempt, error);
	observer->end(observer);
	monitor_free(attempt.monitor);
	disturbance_clear(&attempt.disturbance);
	kchase_for_each_member(member, fleet)
		if (member->work)
			attempt.work->release(member);
	/* It still holds memory, and perhaps a CPU, that the next would miss. */
	if (saved && !gone)
		return lab_fail(
			error,
			"the repeat is saved, but a QEMU is stuck in the host's kernel: see dmesg");
	return saved;
}

bool repeat_run(const struct repeat_order *order, struct host *host,
		struct observer *observer, struct fleet *fleet, GError **error)
{
	const struct settings *settings = &order->trial->cell->settings;
	const struct repeat_options *options = order->options;
	bool saved;

	*fleet = (struct fleet){ .settings = settings,
				 .image = order->image,
				 .kvm = order->kvm,
				 .seed = order->trial->seed,
				 .grace_ns = options->grace_ns,
				 .count = placement_guests(settings, error),
				 .phase = "setting the host" };
	if (!fleet->count)
		return false;
	fleet_init(fleet);
	placement_used(settings, fleet->count, &fleet->cpus);
	if (host_apply(host, settings, fleet->warnings, error))
		fleet->groups = options->no_cgroups ?
					cgroups_none() :
					cgroups_create(host, settings,
						       fleet->count, error);
	if (fleet->groups)
		fleet->writer =
			repeat_writer_open(options->dir, order->trial, error);
	saved = fleet->writer && run_and_save(fleet, observer, options, error);
	fleet_clear(fleet);
	repeat_writer_free(fleet->writer);
	return cgroups_remove(fleet->groups, saved ? error : NULL) && saved;
}
