/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One repeat: one boot of the fleet, from the host's knobs to the saved files. */
#ifndef FLEET_REPEAT_H
#define FLEET_REPEAT_H

#include "fleet/fleet.h"
#include "observe/observer.h"

/**
 * struct repeat_options - what the user asked of every repeat
 * @dir: the results folder
 * @grace_ns: how late a guest may be before it counts as hung
 * @no_cgroups: leave the guests in our own cgroup
 * @profile: record each window with perf
 * @outer: a chaselab outside watches the machine that emulates this host
 */
struct repeat_options {
	const char *dir;
	u64 grace_ns;
	bool no_cgroups;
	bool profile;
	bool outer;
};

/* All that it takes to run one repeat. Without @kvm, guests are emulated. */
struct repeat_order {
	const struct trial *trial;
	const struct repeat_options *options;
	const struct guest_image *image;
	bool kvm;
};

/**
 * repeat_run() - run a repeat on this host, and save it
 * @order: the repeat
 * @host: whose knobs it sets
 * @observer: watches it
 * @fleet: is filled in; the caller may read its phase meanwhile
 * @error: set if the run cannot go on; an unsaved repeat is left for --resume
 *
 * Return: true if the repeat was saved, failed or not, and the run can go on.
 */
bool repeat_run(const struct repeat_order *order, struct host *host,
		struct observer *observer, struct fleet *fleet, GError **error);

#endif /* FLEET_REPEAT_H */
