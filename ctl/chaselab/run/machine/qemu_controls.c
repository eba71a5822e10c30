// SPDX-License-Identifier: GPL-2.0-or-later
/* What events do to a QEMU, through its monitor. */
#include "run/machine/provider.h"
#include "run/machine/qemu.h"

static bool qmp_pause(struct machine *machine, GError **error)
{
	return qmp_tell(machine, "stop", "", error);
}

static bool qmp_resume(struct machine *machine, GError **error)
{
	return qmp_tell(machine, "cont", "", error);
}

/* To measure a dirty rate by bitmap is to log, and to do nothing with the log. */
static bool qmp_log_dirty(struct machine *machine, u64 seconds, GError **error)
{
	g_autofree char *arguments = g_strdup_printf(
		"\"calc-time\": %llu, \"mode\": \"dirty-bitmap\"", seconds);

	return qmp_tell(machine, "calc-dirty-rate", arguments, error);
}

static bool qmp_dirty_logged(struct machine *machine, bool *done,
			     GError **error)
{
	g_autoptr(json_object) reply =
		qmp_query(machine, "query-dirty-rate", error);

	*done = !strcmp(json_get_text(reply, "return.status", ""), "measured");
	return reply;
}

static bool qmp_balloon(struct machine *machine, u64 bytes, GError **error)
{
	g_autofree char *arguments = g_strdup_printf("\"value\": %llu", bytes);

	return qmp_tell(machine, "balloon", arguments, error);
}

static bool qmp_ballooned(struct machine *machine, u64 *bytes, GError **error)
{
	g_autoptr(json_object) reply =
		qmp_query(machine, "query-balloon", error);

	*bytes = json_get_u64(reply, "return.actual", 0);
	return reply;
}

const struct machine_controls qemu_controls = {
	.pause = qmp_pause,
	.resume = qmp_resume,
	.log_dirty = qmp_log_dirty,
	.dirty_logged = qmp_dirty_logged,
	.balloon = qmp_balloon,
	.ballooned = qmp_ballooned,
};
