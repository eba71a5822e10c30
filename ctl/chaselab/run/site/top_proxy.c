// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/observe/live.h"
#include "run/site/top_proxy.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/process.h"

#define TEND_MS 500

static void pass_on(struct task *task, const char *data, size_t size)
{
	struct top_proxy *proxy = task->data;

	if (proxy->viewer >= 0 && !live_send(proxy->viewer, data, size))
		close_and_clear(&proxy->viewer);
}

static void start_top(struct top_proxy *proxy)
{
	g_autofree char *self = paths_self();
	g_autoptr(GPtrArray) argv = proxy->command(ARGV(self, "top", "--wait"));

	proxy->task = (struct task){ .on_stdout = pass_on,
				     .on_stderr = pass_on,
				     .data = proxy,
				     .keep_stdin = true };
	pass_on(&proxy->task, LIVE_NESTED "\n", strlen(LIVE_NESTED "\n"));
	proxy->busy =
		machine_exec(proxy->machine, &proxy->task, STRV(argv), NULL);
}

static gboolean tend(void *data)
{
	struct top_proxy *proxy = data;
	struct task *task = &proxy->task;

	if (!proxy->busy || task->done) {
		proxy->busy = false;
		close_and_clear(&proxy->viewer);
		proxy->viewer = live_accept(proxy->listener);
		if (proxy->viewer >= 0)
			start_top(proxy);
	} else if (proxy->viewer < 0 && task->wants_input) {
		/* The viewer has left: press perf's key for that. */
		machine_input(proxy->machine, task, "q", 1);
	}
	return G_SOURCE_CONTINUE;
}

void top_proxy_attach(struct top_proxy *proxy, struct machine *machine)
{
	loop_remove(&proxy->timer);
	close_and_clear(&proxy->viewer);
	proxy->busy = false;
	proxy->machine = machine;
	if (machine && proxy->listener >= 0)
		proxy->timer = g_timeout_add(TEND_MS, tend, proxy);
}
