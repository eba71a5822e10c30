// SPDX-License-Identifier: GPL-2.0-or-later
#include "nested/nested.h"
#include "nested/porthole.h"
#include "profile/live.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/process.h"

#define TEND_MS 500

static void pass_on(struct task *task, const char *data, size_t size)
{
	struct porthole *porthole = task->data;

	if (porthole->viewer >= 0 && !live_send(porthole->viewer, data, size))
		close_and_clear(&porthole->viewer);
}

static void start_top(struct porthole *porthole)
{
	g_autofree char *self = paths_self();
	g_autoptr(GPtrArray) argv = nested_command(ARGV(self, "top", "--wait"));

	porthole->task = (struct task){ .on_stdout = pass_on,
					.on_stderr = pass_on,
					.data = porthole,
					.keep_stdin = true };
	pass_on(&porthole->task, LIVE_NESTED "\n", strlen(LIVE_NESTED "\n"));
	porthole->busy =
		vm_exec(porthole->vm, &porthole->task, STRV(argv), NULL);
}

static gboolean tend(void *data)
{
	struct porthole *porthole = data;
	struct task *task = &porthole->task;

	if (!porthole->busy || task->done) {
		porthole->busy = false;
		close_and_clear(&porthole->viewer);
		porthole->viewer = live_accept(porthole->listener);
		if (porthole->viewer >= 0)
			start_top(porthole);
	} else if (porthole->viewer < 0 && task->wants_input) {
		/* The viewer has left: press perf's key for that. */
		link_input(&porthole->vm->link, task, "q", 1);
		vm_flush(porthole->vm);
	}
	return G_SOURCE_CONTINUE;
}

void porthole_open(struct porthole *porthole)
{
	*porthole =
		(struct porthole){ .listener = live_listen(), .viewer = -1 };
}

void porthole_attach(struct porthole *porthole, struct vm *vm)
{
	loop_remove(&porthole->timer);
	close_and_clear(&porthole->viewer);
	porthole->busy = false;
	porthole->vm = vm;
	if (vm && porthole->listener >= 0)
		porthole->timer = g_timeout_add(TEND_MS, tend, porthole);
}

void porthole_close(struct porthole *porthole)
{
	porthole_attach(porthole, NULL);
	close_and_clear(&porthole->listener);
}
