// SPDX-License-Identifier: GPL-2.0-or-later
/* A machine's process and its streams. */
#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "run/machine/provider.h"
#include "run/machine/qemu.h"
#include "util/array.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

#define LOG_BYTES   2000
#define CHUNK_BYTES (64 * 1024)

/* More than a socket holds, in reads. */
#define DRAIN_READS 64

#define TIDY_UP_S 60

/* Emulated vCPUs that share a CPU come up slowly, and memory may be allocated first. */
#define BOOT_S_PER_VCPU 4
#define BOOT_S_PER_GIB	2

/* Returns what read() did. */
static ssize_t receive(struct machine *machine, enum machine_stream stream)
{
	static char chunk[CHUNK_BYTES];
	ssize_t size = read(machine->fds[stream], chunk, sizeof(chunk));

	if (size <= 0)
		return size;
	if (stream == MACHINE_PORT)
		link_feed(&machine->link, chunk, size);
	else if (stream == MACHINE_CONSOLE)
		console_feed(&machine->console, chunk, size);
	else
		text_keep_tail(machine->log, chunk, size, LOG_BYTES);
	if (!machine->up_ns && machine->link.greeted)
		machine->up_ns = loop_now_ns();
	return size;
}

void machine_send_kill(const struct machine *machine)
{
	int i;

	if (machine->kind->visited)
		shutdown(machine->fds[MACHINE_PORT], SHUT_RDWR);
	else
		process_send_kill(machine->pid);
	for (i = 0; i < MACHINE_MAX_SHARES; i++)
		process_send_kill(machine->helpers[i]);
}

void machine_unwatch(struct machine *machine)
{
	int i, reads;

	loop_remove(&machine->writer);
	for (i = 0; i < MACHINE_STREAMS; i++) {
		for (reads = 0; machine->watches[i] && reads < DRAIN_READS;
		     reads++)
			if (receive(machine, i) <= 0)
				break;
		loop_remove(&machine->watches[i]);
	}
}

bool machine_kill_by(struct machine *machine, u64 deadline_ns)
{
	int i;

	machine_send_kill(machine);
	if (machine->pid && machine->kind->visited)
		process_await_fully(machine->pid,
				    MIN(deadline_ns,
					loop_after(SECONDS(TIDY_UP_S))));
	if (machine->pid)
		machine->wait_status =
			process_kill_by(&machine->pid, deadline_ns);
	for (i = 0; i < MACHINE_MAX_SHARES; i++)
		process_kill_by(&machine->helpers[i], deadline_ns);
	machine_unwatch(machine);
	for (i = 0; i < MACHINE_STREAMS; i++)
		close_and_clear(&machine->fds[i]);
	loop_remove(&machine->pulse);
	g_clear_pointer(&machine->bundle, g_bytes_unref);
	close_and_clear(&machine->control_fd);
	close_and_clear(&machine->send_fd);
	close_and_clear(&machine->memory_fd);
	return machine->wait_status != PROCESS_STUCK;
}

void machine_kill(struct machine *machine)
{
	machine_kill_by(machine, loop_after(SECONDS(PROCESS_DEATH_S)));
}

/* Its streams close a moment before it exits, and its status matters. */
static void collect(struct machine *machine)
{
	process_await(machine->pid, loop_after(SECONDS(10)));
	machine_kill(machine);
}

static gboolean on_readable(int fd, G_GNUC_UNUSED GIOCondition condition,
			    gpointer data)
{
	struct machine *machine = data;
	enum machine_stream stream = MACHINE_PORT;
	ssize_t size;

	while (machine->fds[stream] != fd)
		stream++;
	size = receive(machine, stream);
	if (!size || (size < 0 && errno != EAGAIN && errno != EINTR))
		collect(machine);
	return G_SOURCE_CONTINUE;
}

static gboolean on_writable(G_GNUC_UNUSED int fd,
			    G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
	machine_flush(data);
	return G_SOURCE_CONTINUE;
}

static void send_bundle(struct machine *machine, int fd)
{
	g_autoptr(GBytes) whole = g_steal_pointer(&machine->bundle);
	gsize size;
	const void *data = g_bytes_get_data(whole, &size);
	ssize_t sent = write(fd, data, size);

	sent = MAX(sent, 0);
	if ((gsize)sent < size)
		machine->bundle =
			g_bytes_new_from_bytes(whole, sent, size - sent);
}

void machine_flush(struct machine *machine)
{
	int fd = machine->send_fd < 0 ? machine->fds[MACHINE_PORT] :
					machine->send_fd;
	GByteArray *outbox = machine->link.outbox;
	ssize_t sent = 0;

	if (!machine->pid || machine->held) {
		loop_remove(&machine->writer);
		return;
	}
	if (machine->bundle)
		send_bundle(machine, fd);
	else
		sent = write(fd, outbox->data, outbox->len);
	if (sent > 0)
		g_byte_array_remove_range(outbox, 0, sent);
	if (!outbox->len && !machine->bundle)
		loop_remove(&machine->writer);
	else if (!machine->writer)
		machine->writer =
			g_unix_fd_add(fd, G_IO_OUT, on_writable, machine);
}

/* Serves its streams; without @port, all but that one. */
static void machine_watch(struct machine *machine, bool port)
{
	int i;

	for (i = 0; i < MACHINE_STREAMS; i++) {
		if (machine->fds[i] < 0)
			continue;
		g_unix_set_fd_nonblocking(machine->fds[i], TRUE, NULL);
		if (port || i != MACHINE_PORT)
			machine->watches[i] = g_unix_fd_add(
				machine->fds[i], G_IO_IN, on_readable, machine);
	}
}

#define EXCHANGE(a, b, member)                          \
	do {                                            \
		typeof((a)->member) kept = (a)->member; \
                                                        \
		(a)->member = (b)->member;              \
		(b)->member = kept;                     \
	} while (0)

void machine_exchange(struct machine *machine, struct machine *other)
{
	int i;

	/* All that the guest said on the source comes before what it says next. */
	machine_unwatch(machine);
	machine_unwatch(other);
	EXCHANGE(machine, other, pid);
	EXCHANGE(machine, other, process);
	EXCHANGE(machine, other, memory_fd);
	EXCHANGE(machine, other, control_fd);
	EXCHANGE(machine, other, requests);
	for (i = 0; i < MACHINE_STREAMS; i++)
		EXCHANGE(machine, other, fds[i]);
	machine_watch(machine, true);
	machine_watch(other, false);
	machine->held = false;
	machine_flush(machine);
}

/* QEMU takes -numa for a microvm, and tells the guest nothing of it. */
static bool check_numa(const struct machine_config *config, GError **error)
{
	g_autoptr(GPtrArray) argv = NULL;
	const char *word;

	if (!qemu_given(config, "-numa"))
		return true;
	argv = config->kind->command(config);
	for_each_item(word, argv)
		if (g_str_has_prefix(word, "microvm"))
			return lab_fail(
				error,
				"-numa would do nothing, as QEMU's microvm shows its guest one node: give it -machine q35, or in an experiment set guest_nodes");
	return true;
}

/*
 * The kernel unpacks the archive into a tmpfs, which may take half of the memory
 * that the archive, the kernel itself and its 64 bytes for each page have left.
 */
static u64 needed_bytes(const struct machine_config *config)
{
	u64 bytes = initramfs_bytes(config->image);

	bytes = MAX(2 * bytes + (80 << 20), 3 * bytes + (64 << 20));
	return bytes + bytes / 32;
}

bool machine_check(const struct machine_config *config, GError **error)
{
	u64 needed_mib = config->image && config->kernel ?
				 needed_bytes(config) >> 20 :
				 0;

	if (!config->kind->check(config, error) || !check_numa(config, error))
		return false;
	if (config->memory_bytes >> 20 >= needed_mib)
		return true;
	return lab_fail(
		error,
		"the guest's memory is too small: its kernel and files need %llu MiB",
		(unsigned long long)needed_mib);
}

char *machine_command_line(const struct machine_config *config)
{
	g_autoptr(GPtrArray) argv = config->kind->command(config);

	return argv_quote(STRV(argv));
}

struct machine *machine_start(const struct machine_config *config,
			      GError **error)
{
	g_autoptr(machine_t) machine = g_new0(struct machine, 1);
	int log_fd = -1;
	bool ok;

	memset(machine->fds, -1, sizeof(machine->fds));
	machine->control_fd = -1;
	machine->send_fd = -1;
	machine->memory_fd = -1;
	machine->kind = config->kind;
	machine->boot_limit_ns = SECONDS(
		config->kind->boot_timeout_s + BOOT_S_PER_VCPU * config->vcpus +
		BOOT_S_PER_GIB * (config->memory_bytes >> 30));
	machine->argv = config->kind->command(config);
	machine->log = g_string_new(NULL);
	link_init(&machine->link);
	ok = console_open(&machine->console, config->console_path, error) &&
	     machine_check(config, error) &&
	     process_socket(&machine->fds[MACHINE_LOG], &log_fd, error) &&
	     config->kind->start(machine, config, log_fd, error);
	machine->started_ns = loop_now_ns();
	close_and_clear(&log_fd);
	if (!ok)
		return NULL;
	if (!config->login.destination)
		machine->process =
			(struct machine_process){ machine->pid,
						  g_new0(pid_t, config->vcpus),
						  config->vcpus, config->kvm };
	machine->held = config->incoming;
	machine_watch(machine, !config->incoming);
	if (machine->bundle)
		machine_flush(machine);
	return g_steal_pointer(&machine);
}

bool machine_place(struct machine *machine, const cpu_set_t *cpus,
		   GError **error)
{
	return !machine->kind->place ||
	       machine->kind->place(machine, cpus, error);
}

const struct machine_process *machine_process(const struct machine *machine)
{
	return &machine->process;
}

const struct machine_controls *machine_controls(const struct machine *machine)
{
	return machine->kind->controls;
}

void machine_last_stop(const struct machine *machine, u64 *from_ns, u64 *to_ns)
{
	*from_ns = machine->stopped_ns;
	*to_ns = MAX(machine->resumed_ns, machine->stopped_ns);
}

json_object *machine_describe(const struct machine *machine)
{
	json_object *record = json_object_new_object();

	json_set_strv(record, machine->kind->key, STRV(machine->argv));
	return record;
}

const struct console *machine_console(const struct machine *machine)
{
	return &machine->console;
}

const char *machine_log(const struct machine *machine)
{
	return machine->log->str;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	/* Tasks may be gone already, and draining the port would call them. */
	machine->link.fault = "more after its end";
	machine_kill(machine);
	console_close(&machine->console);
	link_clear(&machine->link);
	g_string_free(machine->log, TRUE);
	g_ptr_array_unref(machine->argv);
	g_free(machine->process.vcpu_tids);
	json_object_put(machine->stats_types);
	g_free(machine);
}
