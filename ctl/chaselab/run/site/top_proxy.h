/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serves "chaselab top" outside from a "chaselab top" in the nested host. */
#ifndef SITE_TOP_PROXY_H
#define SITE_TOP_PROXY_H

#include "run/machine/machine.h"

/**
 * struct top_proxy - the run's socket, and the top that serves it
 * @listener: from live_listen(), or -1
 * @viewer: a connected top, or -1
 * @machine: the nested host, or NULL
 * @command: its vendor's
 * @task: the top inside it
 * @busy: that has been started, and not yet seen to end
 * @timer: looks after them
 */
struct top_proxy {
	int listener;
	int viewer;
	struct machine *machine;
	GPtrArray *(*command)(const char *const *argv);
	struct task task;
	bool busy;
	guint timer;
};

#define TOP_PROXY_INIT ((struct top_proxy){ .listener = -1, .viewer = -1 })

/* Moves to another host, or to none. Call it before the old one is freed. */
void top_proxy_attach(struct top_proxy *proxy, struct machine *machine);

#endif /* SITE_TOP_PROXY_H */
