// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/disrupt.h"
#include "machine/provider.h"
#include "machine/qemu.h"

bool machine_pause(struct machine *machine, GError **error)
{
	return qmp_tell(machine, "stop", "", error);
}

bool machine_resume(struct machine *machine, GError **error)
{
	return qmp_tell(machine, "cont", "", error);
}

void machine_last_stop(const struct machine *machine, u64 *from_ns, u64 *to_ns)
{
	*from_ns = machine->stopped_ns;
	*to_ns = MAX(machine->resumed_ns, machine->stopped_ns);
}

/* To measure a dirty rate by bitmap is to log, and to do nothing with the log. */
bool machine_log_dirty(struct machine *machine, u64 seconds, GError **error)
{
	g_autofree char *arguments = g_strdup_printf(
		"\"calc-time\": %llu, \"mode\": \"dirty-bitmap\"", seconds);

	return qmp_tell(machine, "calc-dirty-rate", arguments, error);
}

bool machine_dirty_logged(struct machine *machine, bool *done, GError **error)
{
	g_autoptr(json_object) reply =
		qmp_query(machine, "query-dirty-rate", error);

	*done = !strcmp(json_get_text(reply, "return.status", ""), "measured");
	return reply;
}

bool machine_balloon(struct machine *machine, u64 bytes, GError **error)
{
	g_autofree char *arguments = g_strdup_printf("\"value\": %llu", bytes);

	return qmp_tell(machine, "balloon", arguments, error);
}

bool machine_ballooned(struct machine *machine, u64 *bytes, GError **error)
{
	g_autoptr(json_object) reply =
		qmp_query(machine, "query-balloon", error);

	*bytes = json_get_u64(reply, "return.actual", 0);
	return reply;
}
