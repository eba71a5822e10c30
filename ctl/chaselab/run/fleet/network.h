/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A network that joins the guests of one repeat, and leads nowhere else. */
#ifndef FLEET_NETWORK_H
#define FLEET_NETWORK_H

#include "run/fleet/fleet.h"

struct network;

/* Gives each guest its card, if the cell is networked. NULL on failure. */
struct network *network_new(struct fleet *fleet, GError **error);

/* "vhost", "socket", or NULL if there is none. */
const char *network_kind(const struct network *network);

/* Has each guest take its address, and learn the others' names. */
bool network_join(struct fleet *fleet, u64 deadline_ns);

/* Call it before fleet_clear(). */
void network_free(struct network *network);

#endif /* FLEET_NETWORK_H */
