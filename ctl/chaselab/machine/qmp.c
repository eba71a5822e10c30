// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "machine/qmp.h"
#include "util/error.h"
#include "util/json.h"
#include "util/loop.h"

#define REPLY_MAX_BYTES (1U << 20)

/* Takes one line, and leaves what follows it in the socket. */
static bool read_line(struct vm *vm, GString *line, u64 deadline_ns,
		      GError **error)
{
	GPollFD readable = { vm->qmp_fd, G_IO_IN, 0 };
	char chunk[4096];

	while (line->len < REPLY_MAX_BYTES) {
		ssize_t size = 0;
		const char *end;

		if (vm->pid && g_poll(&readable, 1, 20) > 0)
			size = recv(vm->qmp_fd, chunk, sizeof(chunk), MSG_PEEK);
		if (size <= 0) {
			/* Keep other guests going, and learn if QEMU has gone. */
			loop_step(0);
			if (loop_interrupted(error) || vm_failed(vm, error))
				return false;
			if (loop_now_ns() > deadline_ns)
				break;
			continue;
		}
		end = memchr(chunk, '\n', size);
		size = recv(vm->qmp_fd, chunk, end ? end - chunk + 1 : size, 0);
		g_string_append_len(line, chunk, MAX(size, 0));
		if (end)
			return true;
	}
	return lab_fail(error, "QEMU's monitor does not answer");
}

/* Returns the reply. The greeting and events are passed over. */
static json_object *call(struct vm *vm, const char *command, GError **error)
{
	g_autofree char *request =
		g_strdup_printf("{\"execute\": \"%s\"}\n", command);
	u64 deadline_ns = loop_after(SECONDS(VM_BOOT_TIMEOUT_S));

	/* If this fails QEMU has gone, and the read says why. */
	send(vm->qmp_fd, request, strlen(request), MSG_NOSIGNAL);
	for (;;) {
		g_autoptr(GString) line = g_string_new(NULL);
		g_autoptr(json_object) reply = NULL;

		if (!read_line(vm, line, deadline_ns, error))
			return NULL;
		reply = json_parse(line->str, line->len, error);
		if (!reply || json_get(reply, "return"))
			return g_steal_pointer(&reply);
		if (json_get(reply, "error")) {
			lab_fail(error, "QEMU refused %s: %s", command,
				 json_get_text(reply, "error.desc", ""));
			return NULL;
		}
	}
}

bool vm_vcpu_threads(struct vm *vm, pid_t *tids, unsigned int count,
		     GError **error)
{
	g_autoptr(json_object) opened = call(vm, "qmp_capabilities", error);
	g_autoptr(json_object) reply =
		opened ? call(vm, "query-cpus-fast", error) : NULL;
	unsigned int i;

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
	}
	return true;
}

bool vm_resume(struct vm *vm, GError **error)
{
	g_autoptr(json_object) reply = call(vm, "cont", error);

	return reply;
}
