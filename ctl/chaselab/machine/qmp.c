// SPDX-License-Identifier: GPL-2.0-or-later
/* QEMU's monitor, for a machine that was started paused. Calls block. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "machine/provider.h"
#include "machine/qemu.h"
#include "util/error.h"
#include "util/json.h"
#include "util/loop.h"

#define REPLY_MAX_BYTES (1U << 20)

/* Takes one line, and leaves what follows it in the socket. */
static bool read_line(struct machine *machine, GString *line, u64 deadline_ns,
		      GError **error)
{
	GPollFD readable = { machine->control_fd, G_IO_IN, 0 };
	char chunk[4096];

	while (line->len < REPLY_MAX_BYTES) {
		ssize_t size = 0;
		const char *end;

		if (machine->pid && g_poll(&readable, 1, 20) > 0)
			size = recv(machine->control_fd, chunk, sizeof(chunk),
				    MSG_PEEK);
		if (size <= 0) {
			/* Keep other guests going, and learn if QEMU has gone. */
			loop_step(0);
			if (loop_interrupted(error) ||
			    machine_failed(machine, error))
				return false;
			if (loop_now_ns() > deadline_ns)
				break;
			continue;
		}
		end = memchr(chunk, '\n', size);
		size = recv(machine->control_fd, chunk,
			    end ? end - chunk + 1 : size, 0);
		g_string_append_len(line, chunk, MAX(size, 0));
		if (end)
			return true;
	}
	return lab_fail(error, "QEMU's monitor does not answer");
}

/* Every monitor is told of a pause, whoever asked for it. */
static void note_event(struct machine *machine, json_object *message)
{
	const char *event = json_get_text(message, "event", "");
	u64 time_ns = SECONDS(json_get_u64(message, "timestamp.seconds", 0)) +
		      json_get_u64(message, "timestamp.microseconds", 0) *
			      NSEC_PER_USEC;

	if (!strcmp(event, "STOP"))
		machine->stopped_ns = time_ns;
	else if (!strcmp(event, "RESUME") && machine->stopped_ns &&
		 time_ns > machine->stopped_ns)
		machine->paused_ns += time_ns - machine->stopped_ns;
}

static json_object *read_message(struct machine *machine, u64 deadline_ns,
				 GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);
	json_object *message = NULL;

	if (read_line(machine, line, deadline_ns, error))
		message = json_parse(line->str, line->len, error);
	note_event(machine, message);
	return message;
}

void qmp_read_events(struct machine *machine)
{
	GPollFD readable = { machine->control_fd, G_IO_IN, 0 };

	while (machine->control_fd >= 0 && g_poll(&readable, 1, 0) > 0) {
		g_autoptr(json_object) message =
			read_message(machine, loop_after(SECONDS(1)), NULL);

		if (!message)
			break;
	}
}

/* Returns the reply. The greeting and events are passed over. */
static json_object *call(struct machine *machine, const char *command,
			 GError **error)
{
	g_autofree char *request =
		g_strdup_printf("{\"execute\": \"%s\"}\n", command);
	u64 deadline_ns = loop_after(SECONDS(MACHINE_BOOT_TIMEOUT_S));

	/* If this fails QEMU has gone, and the read says why. */
	send(machine->control_fd, request, strlen(request), MSG_NOSIGNAL);
	for (;;) {
		g_autoptr(json_object) reply =
			read_message(machine, deadline_ns, error);

		if (!reply || json_get(reply, "return"))
			return g_steal_pointer(&reply);
		if (json_get(reply, "error")) {
			lab_fail(error, "QEMU refused %s: %s", command,
				 json_get_text(reply, "error.desc", ""));
			return NULL;
		}
	}
}

bool qmp_place(struct machine *machine, const cpu_set_t *cpus, GError **error)
{
	g_autoptr(json_object) opened =
		call(machine, "qmp_capabilities", error);
	g_autoptr(json_object) reply =
		opened ? call(machine, "query-cpus-fast", error) : NULL;
	g_autoptr(json_object) resumed = NULL;
	unsigned int count = machine->process.vcpus, i;
	pid_t *tids = machine->process.vcpu_tids;

	if (!reply)
		return false;
	if (json_count(reply, "return") != count)
		return lab_fail(error, "QEMU made %zu vCPUs, not %u",
				json_count(reply, "return"), count);
	for (i = 0; i < count; i++) {
		tids[i] = (pid_t)json_get_u64(json_at(reply, "return", i),
					      "thread-id", 0);
		if (tids[i] <= 0)
			return lab_fail(error,
					"QEMU names no thread for vCPU %u", i);
		if (sched_setaffinity(tids[i], sizeof(cpus[i]), &cpus[i]))
			return lab_fail(error, "cannot place vCPU %u: %s", i,
					g_strerror(errno));
	}
	resumed = call(machine, "cont", error);
	return resumed;
}
