/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the events of a cell happen, and keeps a record of them. */
#ifndef FLEET_EVENTS_H
#define FLEET_EVENTS_H

#include "run/fleet/fleet.h"

/* Does what is slow, while the guests are idle. Sets the fleet's @events. */
bool events_prepare(struct fleet *fleet);

/* Starts what is due, and looks at what goes on. Returns when to call it next. */
u64 events_serve(struct events *events);

/* As the window closes. One that has not ended by then fails the fleet. */
bool events_close(struct events *events);

/* A new array of a struct event_record for each that has started, or NULL. */
GArray *events_record(const struct events *events);

/* Call it after fleet_kill(). All of these accept NULL. */
void events_free(struct events *events);

#endif /* FLEET_EVENTS_H */
