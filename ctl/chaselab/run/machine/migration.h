/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A live migration to a second QEMU on this host. The machine stays the same
 * object, with its link and its console, and gets the other's process.
 */
#ifndef MACHINE_MIGRATION_H
#define MACHINE_MIGRATION_H

#include "run/machine/machine.h"

struct migration;

enum migration_state {
	MIGRATION_FAILED,
	MIGRATION_GOING,
	MIGRATION_MUST_SWITCH, /* the guest has left: call migration_switch() */
	MIGRATION_DONE,
};

/* Takes over @twin, a placed machine that was started as incoming. NULL on failure. */
struct migration *migration_new(struct machine *machine, struct machine *twin,
				bool postcopy, GError **error);

/* From here to the switch, what is sent to the guest waits. The limits may be 0. */
bool migration_start(struct migration *self, u64 bytes_per_s, u64 downtime_ns,
		     GError **error);

enum migration_state migration_poll(struct migration *self, GError **error);

void migration_switch(struct migration *self);

/* QEMU's own figure, once it is done; else U64_MAX. */
u64 migration_downtime_ns(const struct migration *self);

/* A new string: how far it had got at the last poll. */
char *migration_progress(const struct migration *self);

/* Ends whichever QEMU the machine does not have. */
void migration_free(struct migration *self);

#endif /* MACHINE_MIGRATION_H */
