// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/fleet/attempt.h"
#include "run/fleet/caveats.h"
#include "run/fleet/events.h"
#include "run/fleet/hooks.h"
#include "run/fleet/network.h"
#include "run/fleet/window.h"
#include "run/fleet/work.h"
#include "run/host/describe.h"
#include "run/host/topology.h"
#include "run/host/traits.h"
#include "run/image/qemu_version.h"
#include "run/machine/qemu.h"
#include "util/error.h"
#include "util/process.h"

static bool apply_limits(struct fleet *fleet)
{
	struct guest *guest;

	fleet->phase = "limiting memory";
	if (!fleet_well(fleet) || !cgroups_limit(fleet->groups, &fleet->error))
		return false;
	for_each_guest(guest, fleet)
		if (!fleet_set_policy(guest, true, &fleet->error))
			return false;
	return true;
}

static void lift_limits(struct fleet *fleet)
{
	struct guest *guest;

	cgroups_unlimit(fleet->groups);
	for_each_guest(guest, fleet)
		fleet_set_policy(guest, false, NULL);
}

static bool get_ready(struct window *window)
{
	struct fleet *fleet = window->fleet;

	return window_stage(window, STAGE_BEGIN) && fleet_boot(fleet) &&
	       work_prepare(fleet) && events_prepare(fleet) &&
	       fleet_sync_clocks(fleet) && window_stage(window, STAGE_READY) &&
	       apply_limits(fleet) && window_stage(window, STAGE_ARMED);
}

static bool run_window(struct window *window)
{
	struct fleet *fleet = window->fleet;
	bool ok;

	window_stage(window, STAGE_OPEN);
	ok = work_measure(fleet);
	window_stage(window, STAGE_CLOSE);
	return events_close(fleet->events) && ok && work_finish(fleet) &&
	       window_stage(window, STAGE_MEASURED);
}

/* Returns false if a QEMU is left behind. */
static bool run_fleet(struct window *window)
{
	struct fleet *fleet = window->fleet;
	bool ok = get_ready(window) && work_warm_up(fleet) &&
		  run_window(window),
	     gone;

	lift_limits(fleet);
	if (ok && work_collect(fleet) && window_stage(window, STAGE_COLLECT))
		fleet_resync_clocks(fleet);
	fleet->phase = "saving";
	gone = fleet_kill(fleet);
	window->outcome.events = events_record(fleet->events);
	g_clear_pointer(&fleet->events, events_free);
	return gone;
}

/* Only one guest's statistics are parsed at a time. */
static bool save_guest(struct window *window, struct guest *guest)
{
	const struct guest_image *image = guest->image;
	struct guest_record record = guest->record;
	g_autoptr(json_object) stats = guest->kind && guest->kind->stats ?
					       guest->kind->stats(guest) :
					       NULL;
	g_autoptr(json_object) machine = machine_describe(guest->machine);
	bool saved;

	if (image) {
		record.kernel = image->kernel->release;
		record.kernel_digest = image->kernel_digest;
		record.modules_digest = image->modules_digest;
		record.command_digest = image->command_digest;
	}
	record.stats = stats;
	window_add_to_guest(window, guest, &record);
	saved = repeat_writer_guest(window->fleet->writer, guest->index,
				    machine, &record, &window->fleet->error);
	json_object_put(record.counters);
	return saved;
}

/* One warning for the fleet: overcommit gives every guest the same lockup. */
static void warn_of_kernels(struct fleet *fleet)
{
	const struct guest *guest, *first = NULL;
	unsigned int count = 0;

	for_each_guest(guest, fleet)
		if (guest->machine &&
		    machine_console(guest->machine)->trouble && !count++)
			first = guest;
	if (first)
		warning_add(
			fleet->warnings, "guest_trouble",
			"the kernels of %u of %u guests reported trouble; guest %u's console has: %.200s",
			count, fleet->count, first->index,
			machine_console(first->machine)->trouble);
}

static bool save(struct window *window)
{
	struct repeat_outcome *outcome = &window->outcome;
	struct fleet *fleet = window->fleet;
	struct guest *guest;

	for_each_guest(guest, fleet)
		if (fleet->error ||
		    (guest->machine && !save_guest(window, guest)))
			return false;
	warn_of_kernels(fleet);
	outcome->failure = fleet->failure;
	outcome->warnings = fleet->warnings;
	window_stage(window, STAGE_FINISH);
	if (window_is_here(fleet))
		caveats_warn(fleet, outcome);
	return !fleet->error &&
	       repeat_writer_finish(fleet->writer, outcome, &fleet->error);
}

static json_object *describe(const struct fleet *fleet)
{
	const struct settings *guests =
		settings_first(fleet->settings, CAN_BOOT);
	const struct arch *arch = arch_native();
	json_object *host = describe_host();

	json_set_text(host, "qemu",
		      guests && guests->qemu ? qemu_version(guests->qemu) :
		      arch		     ? qemu_version(arch->qemu) :
					       NULL);
	/* It decides what refaults and pressure are counted for. */
	json_set_bool(host, "cgroups", window_cgroup(fleet));
	return host;
}

/*
 * Between the hooks. The line after runs even if all else has failed, and only once the
 * repeat is safe from whatever that line or the user's impatience may do.
 */
static void run_and_save(struct window *window)
{
	struct fleet *fleet = window->fleet;
	g_autoptr(GError) late = NULL;
	GPid before = 0, after = 0;
	bool gone = true, saved;

	if (hook_run(fleet, "before", false, &before, &fleet->error)) {
		window->outcome.host = window_is_here(fleet) ? describe(fleet) :
							       NULL;
		gone = run_fleet(window);
	} else {
		process_kill(&before);
	}
	saved = save(window);
	if (saved && (before || fleet->settings->after))
		repeat_writer_keep_dir(fleet->writer, &late);
	if (!hook_run(fleet, "after", true, &after, late ? NULL : &late) &&
	    !saved)
		note("%s", late->message);
	process_kill(&before);
	process_kill(&after);
	/* It still holds memory, and perhaps a CPU, that the next would miss. */
	if (saved && (!gone || late))
		lab_fail(
			&fleet->error, "the repeat is saved, but %s",
			gone ? late->message :
			       "a QEMU is stuck in the host's kernel: see dmesg");
}

bool attempt_run(struct fleet *fleet, struct host *host,
		 struct observer *observer,
		 const struct repeat_options *options, GError **error)
{
	g_autoptr(json_object) pool = topology_describe(&fleet->cpus);
	struct window window = {
		.fleet = fleet,
		.host = host,
		.options = options,
		.caller = observer,
		.outcome = { .guests = fleet->count,
			     .under[CONDITION_EMULATED] =
				     !fleet->kvm &&
				     settings_first(fleet->settings, CAN_BOOT),
			     .under[CONDITION_NESTED] = host_traits()->nested,
			     .under[CONDITION_INSTRUCTION_CLOCK] =
				     host_traits()->instruction_clock,
			     .remote = options->remote,
			     .network = network_kind(fleet->network),
			     .pool = window_is_here(fleet) ? pool : NULL },
	};
	struct guest *guest;

	fleet->window = &window;
	run_and_save(&window);
	window_stage(&window, STAGE_END);
	fleet->window = NULL;
	json_object_put(window.outcome.host);
	json_object_put(window.outcome.ledger);
	json_object_put(window.outcome.counters);
	g_clear_pointer(&window.outcome.events, g_array_unref);
	for_each_guest(guest, fleet)
		if (guest->work)
			guest->kind->release(guest);
	if (!fleet->error)
		return true;
	g_propagate_error(error, g_steal_pointer(&fleet->error));
	return false;
}
