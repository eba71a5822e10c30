/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What can be done to a running QEMU guest that was started paused. Each action
 * returns at once, and has a function that tells how far it has got.
 */
#ifndef MACHINE_DISRUPT_H
#define MACHINE_DISRUPT_H

#include "machine/machine.h"

bool machine_pause(struct machine *machine, GError **error);
bool machine_resume(struct machine *machine, GError **error);

/* When its vCPUs last stopped and went on, on our clock, as QEMU saw it. */
void machine_last_stop(const struct machine *machine, u64 *from_ns, u64 *to_ns);

/* Has KVM log the pages that it writes, for whole @seconds. */
bool machine_log_dirty(struct machine *machine, u64 seconds, GError **error);
bool machine_dirty_logged(struct machine *machine, bool *done, GError **error);

/* Asks the guest to shrink or grow to @bytes, and what it has now. */
bool machine_balloon(struct machine *machine, u64 bytes, GError **error);
bool machine_ballooned(struct machine *machine, u64 *bytes, GError **error);

#endif /* MACHINE_DISRUPT_H */
