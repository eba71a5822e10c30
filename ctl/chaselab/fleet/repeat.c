// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/placement.h"
#include "fleet/repeat.h"
#include "fleet/work.h"
#include "host/describe.h"
#include "observe/monitor.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

struct attempt {
	struct fleet *fleet;
	const struct work *work;
	struct observer *observer;
	struct monitor *monitor;
	struct repeat_outcome outcome;
};

static void save_host_sample(const struct host_sample *sample, void *data)
{
	struct fleet *fleet = data;
	GError *error = NULL;

	if (!repeat_writer_host(fleet->writer, sample, &error))
		fleet_abort(fleet, error);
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
		const struct monitor_guest guest = {
			.pid = member->vm->pid,
			.vcpu_tids = member->vcpu_tids,
			.vcpus = fleet->settings->vcpus,
			.cgroup_dir =
				cgroups_guest_dir(fleet->groups, member->index),
		};

		monitor_add_guest(attempt->monitor, &guest);
	}
	fleet->phase = "preparing to profile";
	if (observer->ready && !observer->ready(observer, fleet, &error))
		return fleet_well(fleet) &&
		       fleet_abort(fleet, g_steal_pointer(&error));
	fleet->phase = "limiting memory";
	return cgroups_limit(fleet->groups, &fleet->error);
}

static bool run_window(struct attempt *attempt)
{
	struct observer *observer = attempt->observer;
	bool ok;

	if (observer->open)
		observer->open(observer);
	attempt->outcome.profiled = observer->profiles;
	monitor_start(attempt->monitor);
	attempt->outcome.window_start_ns = loop_now_ns();
	ok = attempt->work->measure(attempt->fleet);
	attempt->outcome.window_end_ns = loop_now_ns();
	monitor_stop(attempt->monitor);
	if (observer->close)
		observer->close(observer);
	return ok;
}

/* Returns false if a QEMU is left behind. */
static bool run_fleet(struct attempt *attempt)
{
	const struct work *work = attempt->work;
	struct fleet *fleet = attempt->fleet;

	if (get_ready(attempt) && work->begin(fleet) && run_window(attempt) &&
	    work->collect)
		work->collect(fleet);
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

	record.qemu_argv = STRV(member->vm->argv);
	record.kernel = fleet->kit->kernel->release;
	record.kernel_digest = fleet->kit->kernel_digest;
	record.command_digest = fleet->kit->command_digest;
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
		if (member->vm && member->vm->console.trouble && !count++)
			first = member;
	if (first)
		argv_add(
			fleet->warnings,
			"the kernels of %u of %u guests reported trouble; guest %u's console has: %.200s",
			count, fleet->count, first->index,
			first->vm->console.trouble);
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
		if (member->vm && !save_guest(attempt, member, error))
			return false;
	warn_of_kernels(fleet);
	outcome->failure = fleet->failure;
	outcome->counters = counters;
	if (!fleet->failure && observer->finish &&
	    !observer->finish(observer, fleet->writer, outcome, fleet->warnings,
			      error))
		return false;
	outcome->warnings = STRV(fleet->warnings);
	return repeat_writer_finish(fleet->writer, outcome, error);
}

static bool run_and_save(const struct repeat_setup *setup, char **failure,
			 GError **error)
{
	static struct observer nobody;
	g_autoptr(json_object) host = describe_host();
	struct fleet *fleet = setup->fleet;
	struct attempt attempt = {
		.fleet = fleet,
		.work = fleet->settings->job ? &job_work : &command_work,
		.observer = setup->observer ? setup->observer : &nobody,
		.monitor = monitor_new(fleet->settings->interval_ns,
				       cgroups_fleet_dir(fleet->groups),
				       save_host_sample, fleet),
		.outcome = { .guests = fleet->count,
			     .emulated = !fleet->kit->kvm,
			     .nested = setup->nested,
			     .host = host },
	};
	struct member *member;
	bool gone, saved;

	/* It decides what refaults and pressure are counted for. */
	json_set_bool(host, "cgroups", cgroups_fleet_dir(fleet->groups));
	fleet_init(fleet);
	argv_extend(fleet->warnings, host_warnings(setup->host));
	gone = run_fleet(&attempt);
	saved = save(&attempt, error);
	if (saved)
		*failure = g_strdup(fleet->failure);
	if (attempt.observer->end)
		attempt.observer->end(attempt.observer);
	monitor_free(attempt.monitor);
	kchase_for_each_member(member, fleet)
		if (member->work)
			attempt.work->release(member);
	fleet_clear(fleet);
	/* It still holds memory, and perhaps a CPU, that the next would miss. */
	if (saved && !gone)
		return lab_fail(
			error,
			"the repeat is saved, but a QEMU is stuck in the host's kernel: see dmesg");
	return saved;
}

bool repeat_run(const struct repeat_setup *setup, char **failure,
		GError **error)
{
	const struct settings *settings = &setup->trial->cell->settings;
	struct fleet *fleet = setup->fleet;
	bool saved = false;

	*fleet = (struct fleet){ .settings = settings,
				 .kit = setup->kit,
				 .seed = setup->trial->seed,
				 .grace_ns = setup->grace_ns,
				 .count = placement_guests(settings, error),
				 .phase = "setting the host" };
	if (!fleet->count || !host_apply(setup->host, settings, error))
		return false;
	fleet->groups = setup->no_cgroups ?
				cgroups_none() :
				cgroups_create(setup->host, settings,
					       fleet->count, error);
	if (!fleet->groups)
		return false;
	fleet->writer = repeat_writer_open(setup->results, setup->trial, error);
	if (fleet->writer) {
		saved = run_and_save(setup, failure, error);
		repeat_writer_free(fleet->writer);
	}
	return cgroups_remove(fleet->groups, saved ? error : NULL) && saved;
}
