/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An Ethernet between descriptors. It is gone once they are closed. */
#ifndef HOST_WIRES_H
#define HOST_WIRES_H

#include <glib.h>
#include <stdbool.h>

struct wires;

/* Fails unless this process can make taps, and QEMU can have vhost-net. */
bool wires_check_taps(GError **error);

/* Taps on a bridge, in a network namespace that has nothing else. */
struct wires *wires_of_taps(unsigned int count, GError **error);

/* Datagram sockets, and a thread. The address of end N must end in N + 1. */
struct wires *wires_of_sockets(unsigned int count, GError **error);

int wires_end(const struct wires *wires, unsigned int index);

void wires_free(struct wires *wires);

#endif /* HOST_WIRES_H */
