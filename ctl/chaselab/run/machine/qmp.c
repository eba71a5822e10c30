// SPDX-License-Identifier: GPL-2.0-or-later
/* QEMU's monitor, for a machine that was started paused. Calls block. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "run/machine/provider.h"
#include "run/machine/qemu.h"
#include "util/error.h"
#include "util/json.h"
#include "util/loop.h"

#define REPLY_MAX_BYTES (1U << 20)
#define STATS_TIMEOUT_S 10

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

	/* QEMU gives the time of day. */
	time_ns -= g_get_real_time() * NSEC_PER_USEC - loop_now_ns();
	if (!strcmp(event, "STOP")) {
		machine->stopped_ns = time_ns;
	} else if (!strcmp(event, "RESUME") && machine->stopped_ns &&
		   time_ns > machine->stopped_ns) {
		machine->resumed_ns = time_ns;
		machine->paused_ns += time_ns - machine->stopped_ns;
	}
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

u64 machine_paused_ns(struct machine *machine)
{
	GPollFD readable = { machine->control_fd, G_IO_IN, 0 };

	while (machine->control_fd >= 0 && g_poll(&readable, 1, 0) > 0) {
		g_autoptr(json_object) message =
			read_message(machine, loop_after(SECONDS(1)), NULL);

		if (!message)
			break;
	}
	return machine->paused_ns;
}

/* Returns the reply. The greeting, events and late replies are passed over. */
static json_object *call_with(struct machine *machine, const char *command,
			      const char *arguments, u64 deadline_ns,
			      GError **error)
{
	g_autofree char *request = g_strdup_printf(
		"{\"execute\": \"%s\", \"arguments\": {%s}, \"id\": %llu}\n",
		command, arguments, ++machine->requests);

	/* If this fails QEMU has gone, and the read says why. */
	send(machine->control_fd, request, strlen(request), MSG_NOSIGNAL);
	for (;;) {
		g_autoptr(json_object) reply =
			read_message(machine, deadline_ns, error);

		if (reply && json_get_u64(reply, "id", 0) != machine->requests)
			continue;
		if (!reply || json_get(reply, "return"))
			return g_steal_pointer(&reply);
		if (json_get(reply, "error")) {
			lab_fail(error, "QEMU refused %s: %s", command,
				 json_get_text(reply, "error.desc", ""));
			return NULL;
		}
	}
}

json_object *qmp_query(struct machine *machine, const char *command,
		       GError **error)
{
	return call_with(machine, command, "",
			 loop_after(SECONDS(MACHINE_BOOT_TIMEOUT_S)), error);
}

bool qmp_tell(struct machine *machine, const char *command,
	      const char *arguments, GError **error)
{
	g_autoptr(json_object) reply =
		call_with(machine, command, arguments,
			  loop_after(SECONDS(MACHINE_BOOT_TIMEOUT_S)), error);

	return reply;
}

/* Calls @take for each statistic in a reply, of the VM and of every vCPU. */
static bool ask_stats(struct machine *machine, const char *command,
		      const char *arguments, json_object *to,
		      void (*take)(struct machine *, json_object *,
				   json_object *))
{
	g_autoptr(json_object) reply =
		call_with(machine, command, arguments,
			  loop_after(SECONDS(STATS_TIMEOUT_S)), NULL);
	size_t i, j, sets = json_count(reply, "return");

	for (i = 0; i < sets; i++) {
		json_object *set = json_at(reply, "return", i);

		for (j = 0; j < json_count(set, "stats"); j++)
			take(machine, to, json_at(set, "stats", j));
	}
	return sets;
}

/* Histograms are left out. */
static void take_type(struct machine *machine G_GNUC_UNUSED, json_object *types,
		      json_object *stat)
{
	const char *type = json_get_text(stat, "type", "");

	if (!g_str_has_suffix(type, "histogram"))
		json_set_text(types, json_get_text(stat, "name", ""),
			      strcmp(type, "cumulative") ? "gauges" :
							   "counters");
}

static void take_value(struct machine *machine, json_object *stats,
		       json_object *stat)
{
	const char *name = json_get_text(stat, "name", "");
	const char *type = json_get_text(machine->stats_types, name, NULL);
	json_object *part = type ? json_get(stats, type) : NULL;

	if (part)
		json_set_u64(part, name,
			     json_get_u64(part, name, 0) +
				     json_object_get_uint64(
					     json_get(stat, "value")));
}

#define OF_KVM "\"providers\": [{\"provider\": \"kvm\"}], \"target\": "

json_object *machine_kvm_stats(struct machine *machine)
{
	g_autoptr(json_object) stats = json_object_new_object();

	if (!machine->stats_types) {
		machine->stats_types = json_object_new_object();
		ask_stats(machine, "query-stats-schemas",
			  "\"provider\": \"kvm\"", machine->stats_types,
			  take_type);
	}
	json_add_object(stats, "counters");
	json_add_object(stats, "gauges");
	if (!json_object_object_length(machine->stats_types) ||
	    !ask_stats(machine, "query-stats", OF_KVM "\"vcpu\"", stats,
		       take_value) ||
	    !ask_stats(machine, "query-stats", OF_KVM "\"vm\"", stats,
		       take_value))
		return NULL;
	return g_steal_pointer(&stats);
}

bool qmp_place(struct machine *machine, const cpu_set_t *cpus, GError **error)
{
	g_autoptr(json_object) reply =
		qmp_tell(machine, "qmp_capabilities", "", error) ?
			qmp_query(machine, "query-cpus-fast", error) :
			NULL;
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
	/* One that waits for a migration starts when that has arrived. */
	return machine->held || qmp_tell(machine, "cont", "", error);
}
