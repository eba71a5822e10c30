/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Something that watches each repeat, as the profiler does. */
#ifndef OBSERVE_OBSERVER_H
#define OBSERVE_OBSERVER_H

#include "fleet/fleet.h"
#include "results/writer.h"

/**
 * struct observer - hooks, in the order of their calls; any may be NULL
 * @needs_kvm: the option that asked for it, if it is no use without KVM
 * @profiles: perf records each window
 * @ready: every guest is set up and idle, with no memory limit yet. It may be
 *         slow, and may use vm_run(). A failure ends the whole run, unless it
 *         was a guest that failed.
 * @open: the window opens; be quick
 * @close: the window closes, or the repeat fails within it; be quick
 * @finish: the guests have ended, and the repeat has not failed. It may add
 *          files, and add allocated strings to @warnings.
 * @end: the repeat is over, however it went and even if @ready never came
 *
 * The fleet and its machines last until @end has returned.
 */
struct observer {
	const char *needs_kvm;
	bool profiles;
	bool (*ready)(struct observer *self, struct fleet *fleet,
		      GError **error);
	void (*open)(struct observer *self);
	void (*close)(struct observer *self);
	bool (*finish)(struct observer *self, struct repeat_writer *writer,
		       const struct repeat_outcome *outcome,
		       GPtrArray *warnings, GError **error);
	void (*end)(struct observer *self);
};

#endif /* OBSERVE_OBSERVER_H */
