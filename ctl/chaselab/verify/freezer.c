// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "util/loop.h"
#include "verify/freezer.h"

#define DELAY_MS  500
#define FROZEN_MS 1000

static void thaw(struct observer *observer)
{
	struct freezer *self = (struct freezer *)observer;

	loop_remove(&self->timer);
	if (!self->since_ns)
		return;
	kill(self->pid, SIGCONT);
	self->frozen_ns = loop_now_ns() - self->since_ns;
	self->since_ns = 0;
}

static gboolean on_time_to_thaw(void *data)
{
	thaw(data);
	return G_SOURCE_REMOVE;
}

static gboolean on_time_to_freeze(void *data)
{
	struct freezer *self = data;

	kill(self->pid, SIGSTOP);
	self->since_ns = loop_now_ns();
	self->timer = g_timeout_add(FROZEN_MS, on_time_to_thaw, self);
	return G_SOURCE_REMOVE;
}

static bool on_ready(struct observer *observer, const struct observed *guests,
		     GError **error G_GNUC_UNUSED)
{
	((struct freezer *)observer)->pid =
		machine_process(guests->machines[0])->pid;
	return true;
}

static void on_open(struct observer *observer)
{
	struct freezer *self = (struct freezer *)observer;

	self->timer = g_timeout_add(DELAY_MS, on_time_to_freeze, self);
}

static bool on_finish(struct observer *observer G_GNUC_UNUSED,
		      struct repeat_writer *writer G_GNUC_UNUSED,
		      const struct repeat_outcome *outcome G_GNUC_UNUSED,
		      GError **error G_GNUC_UNUSED)
{
	return true;
}

void freezer_init(struct freezer *freezer)
{
	*freezer = (struct freezer){ .observer = { .ready = on_ready,
						   .open = on_open,
						   .close = thaw,
						   .finish = on_finish,
						   .end = thaw } };
}
