/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Other work on the machine that emulates a nested host, which cannot be seen
 * from inside. The chaselab inside prints the window's edges on its stdout, and
 * the one outside answers on its stdin with what it measured between them.
 */
#ifndef OBSERVE_OUTER_H
#define OBSERVE_OUTER_H

#include "run/host/counters.h"
#include "run/machine/machine.h"
#include "run/observe/foreign.h"
#include "util/lines.h"

/* Inside, with repeat_options.outer. */
void outer_open(void);
void outer_close(void);

/* The answer; its shares are NAN if it is late, or saw too little to tell. */
struct foreign_load outer_load(u64 window_ns, u64 deadline_ns);

/* Outside. It starts as all zero. */
struct outer_watch {
	struct machine *machine;
	struct task *task;
	struct line_splitter lines;
	struct foreign *foreign;
	u64 open_ns;
	struct thread_time at_open;
};

/* Takes over the stdin and stdout of @task, which @machine is about to run. */
void outer_watch_task(struct outer_watch *watch, struct machine *machine,
		      struct task *task);

void outer_watch_clear(struct outer_watch *watch);

#endif /* OBSERVE_OUTER_H */
