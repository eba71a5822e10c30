// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A guest reads its clock at some time between our question and its answer.
 * The middle of the shortest round trip is the best guess, and half of that
 * trip bounds the error.
 */
#include "fleet/fleet.h"
#include "util/loop.h"

#define PINGS 8

static bool has_answered(struct member *member)
{
	return machine_answered(member->machine, NULL);
}

/* The host's clock less the guest's, give or take @error_ns. */
struct offset {
	s64 ns;
	s64 error_ns;
};

static bool ping(struct member *member, struct offset *best)
{
	s64 sent_ns = (s64)loop_now_ns(), half_ns;
	u64 clock_ns;

	machine_ping(member->machine);
	if (!fleet_wait(member->fleet, has_answered,
			loop_after(member->fleet->grace_ns)))
		return false;
	half_ns = ((s64)loop_now_ns() - sent_ns + 1) / 2;
	machine_answered(member->machine, &clock_ns);
	if (clock_ns > FLEET_CLOCK_MAX_NS)
		return fleet_fail(member, "sent an impossible time");
	if (half_ns < best->error_ns)
		*best = (struct offset){ sent_ns + half_ns - (s64)clock_ns,
					 half_ns };
	return true;
}

/* Clocks drift apart, so the record spans every offset that was possible. */
static void widen(struct guest_record *record, struct offset seen)
{
	s64 low_ns = seen.ns - seen.error_ns, high_ns = seen.ns + seen.error_ns;
	s64 error_ns = (s64)record->clock_error_ns;

	if (record->clock_known) {
		low_ns = MIN(low_ns, record->clock_offset_ns - error_ns);
		high_ns = MAX(high_ns, record->clock_offset_ns + error_ns);
	}
	error_ns = (high_ns - low_ns + 1) / 2;
	record->clock_known = true;
	record->clock_error_ns = error_ns;
	record->clock_offset_ns = low_ns + error_ns;
}

bool fleet_sync_clocks(struct fleet *fleet)
{
	struct member *member;
	int i;

	fleet->phase = "comparing clocks";
	kchase_for_each_member(member, fleet) {
		struct offset best = { 0, G_MAXINT64 };

		for (i = 0; i < PINGS; i++)
			if (!ping(member, &best))
				return false;
		widen(&member->record, best);
	}
	return true;
}

bool fleet_resync_clocks(struct fleet *fleet)
{
	if (fleet->failure)
		return false;
	if (fleet_sync_clocks(fleet) || fleet->error)
		return !fleet->error;
	warning_add(
		fleet->warnings, "clock_drift",
		"the clocks' errors may lack their drift, as after its report %s",
		fleet->failure);
	g_clear_pointer(&fleet->failure, g_free);
	return true;
}
