/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Guests that exist already, and are reached over ssh. */
#ifndef FLEET_VISIT_H
#define FLEET_VISIT_H

#include "run/fleet/fleet.h"

/* Connects to the guest, which is left as it was found however that ends. */
struct machine *visit_start(struct guest *guest, const char *console_path,
			    GError **error);

/* Records which kernel each of them runs, and which build of it. */
bool visit_note_kernels(struct fleet *fleet, u64 deadline_ns);

/* Sees to it that each of them that has a job has the module. */
bool visit_load_modules(struct fleet *fleet);

/* Connects and loads, for a fleet with no machine yet. It fails if a guest would. */
bool visit_dry_run(struct fleet *fleet, GError **error);

#endif /* FLEET_VISIT_H */
