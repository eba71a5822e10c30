/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serves "chaselab top" outside from a "chaselab top" in the nested host. */
#ifndef NESTED_TOP_PROXY_H
#define NESTED_TOP_PROXY_H

#include "machine/machine.h"

/**
 * struct top_proxy - the run's socket, and the top that serves it
 * @listener: the socket, or -1
 * @viewer: a connected top, or -1
 * @vm: the nested host, or NULL
 * @task: the top inside it
 * @busy: that has been started, and not yet seen to end
 * @timer: looks after them
 */
struct top_proxy {
	int listener;
	int viewer;
	struct vm *vm;
	struct task task;
	bool busy;
	guint timer;
};

void top_proxy_open(struct top_proxy *proxy);

/* Moves to another host, or to none. Call it before the old one is freed. */
void top_proxy_attach(struct top_proxy *proxy, struct vm *vm);

void top_proxy_close(struct top_proxy *proxy);

#endif /* NESTED_TOP_PROXY_H */
