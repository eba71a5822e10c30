/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serves "chaselab top" outside from a "chaselab top" in the nested host. */
#ifndef NESTED_PORTHOLE_H
#define NESTED_PORTHOLE_H

#include "guest/vm.h"

/**
 * struct porthole - the run's socket, and the top that serves it
 * @listener: the socket, or -1
 * @viewer: a connected top, or -1
 * @vm: the nested host, or NULL
 * @task: the top inside it
 * @busy: that has been started, and not yet seen to end
 * @timer: looks after them
 */
struct porthole {
	int listener;
	int viewer;
	struct vm *vm;
	struct task task;
	bool busy;
	guint timer;
};

void porthole_open(struct porthole *porthole);

/* Moves to another host, or to none. Call it before the old one is freed. */
void porthole_attach(struct porthole *porthole, struct vm *vm);

void porthole_close(struct porthole *porthole);

#endif /* NESTED_PORTHOLE_H */
