/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One repeat: one boot of the fleet, from the host's knobs to the saved files. */
#ifndef FLEET_REPEAT_H
#define FLEET_REPEAT_H

#include "host/host.h"
#include "observe/observer.h"

/**
 * struct repeat_setup - what a repeat needs
 * @trial: its case, arm and seed
 * @kit: what its guests boot from
 * @host: the host, whose knobs it sets
 * @results: the folder that it is saved in
 * @observer: watches it, or NULL
 * @grace_ns: how late a guest may be
 * @no_cgroups: leave the guests in our own cgroup
 * @nested: this is the nested host
 * @fleet: all zero; the caller may read it while the repeat runs
 */
struct repeat_setup {
	const struct trial *trial;
	const struct guest_image *kit;
	struct host *host;
	struct results_writer *results;
	struct observer *observer;
	u64 grace_ns;
	bool no_cgroups;
	bool nested;
	struct fleet *fleet;
};

/**
 * repeat_run() - run a repeat, and save it
 * @setup: the repeat
 * @failure: gets a new string with the cause if a guest failed
 * @error: set if the run cannot go on; an unsaved repeat is left for --resume
 *
 * Return: true if the repeat was saved, failed or not, and the run can go on.
 */
bool repeat_run(const struct repeat_setup *setup, char **failure,
		GError **error);

#endif /* FLEET_REPEAT_H */
