/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What got in the way of a window: other work, or a chaselab held up. */
#ifndef FLEET_DISTURBANCE_H
#define FLEET_DISTURBANCE_H

#include "fleet/fleet.h"
#include "observe/foreign.h"

/* Fill in the first two; @outer is as in struct repeat_options. */
struct disturbance {
	struct fleet *fleet;
	bool outer;
	struct foreign *foreign;
	struct foreign_load load;
	u64 held_ns;
};

/* While the guests are idle, just before they start. */
void disturbance_prepare(struct disturbance *self);

void disturbance_open(struct disturbance *self);

/* It is slow, so close everything else first. */
void disturbance_close(struct disturbance *self);

/* Once the window has closed: adds to the fleet's warnings and @counters. */
void disturbance_record(struct disturbance *self, json_object *counters,
			u64 window_ns);

void disturbance_clear(struct disturbance *self);

#endif /* FLEET_DISTURBANCE_H */
