// SPDX-License-Identifier: GPL-2.0-or-later
/* QEMU's process and its sockets. */
#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "machine/machine.h"
#include "machine/share.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

#define LOG_BYTES   2000
#define CHUNK_BYTES (64 * 1024)

/* More than a socket holds, in reads. */
#define DRAIN_READS 64

#define CHILD_FD(number) ((number)-QEMU_FD_FIRST)
#define CHILD_FDS	 (CHILD_FD(QEMU_FD_SHARES) + VM_MAX_SHARES)

/* Returns what read() did. */
static ssize_t receive(struct vm *vm, enum vm_stream stream)
{
	static char chunk[CHUNK_BYTES];
	int fd = vm->fds[stream];
	ssize_t size = stream == VM_CONSOLE ?
			       read(fd, chunk, sizeof(chunk)) :
			       recv(fd, chunk, sizeof(chunk), MSG_DONTWAIT);

	if (size <= 0)
		return size;
	if (stream == VM_PORT)
		link_feed(&vm->link, chunk, size);
	else if (stream == VM_CONSOLE)
		console_feed(&vm->console, chunk, size);
	else
		text_keep_tail(vm->log, chunk, size, LOG_BYTES);
	return size;
}

void vm_doom(const struct vm *vm)
{
	int i;

	process_send_kill(vm->pid);
	for (i = 0; i < VM_MAX_SHARES; i++)
		process_send_kill(vm->daemons[i]);
}

void vm_kill_by(struct vm *vm, u64 deadline_ns)
{
	int i, reads;

	vm_doom(vm);
	if (vm->pid)
		vm->wait_status = process_kill_by(&vm->pid, deadline_ns);
	for (i = 0; i < VM_MAX_SHARES; i++)
		process_kill_by(&vm->daemons[i], deadline_ns);
	loop_remove(&vm->writer);
	for (i = 0; i < VM_STREAMS; i++) {
		for (reads = 0; reads < DRAIN_READS; reads++)
			if (vm->fds[i] < 0 || receive(vm, i) <= 0)
				break;
		loop_remove(&vm->watches[i]);
		close_and_clear(&vm->fds[i]);
	}
	close_and_clear(&vm->qmp_fd);
}

void vm_kill(struct vm *vm)
{
	vm_kill_by(vm, loop_after(SECONDS(PROCESS_DEATH_S)));
}

/* QEMU closes its sockets a moment before it exits, and its status matters. */
static void collect(struct vm *vm)
{
	process_await(vm->pid, loop_after(SECONDS(10)));
	vm_kill(vm);
}

static gboolean on_readable(int fd, G_GNUC_UNUSED GIOCondition condition,
			    gpointer data)
{
	struct vm *vm = data;
	enum vm_stream stream = VM_PORT;
	ssize_t size;

	while (vm->fds[stream] != fd)
		stream++;
	size = receive(vm, stream);
	if (!size || (size < 0 && errno != EAGAIN && errno != EINTR))
		collect(vm);
	return G_SOURCE_CONTINUE;
}

static gboolean on_writable(G_GNUC_UNUSED int fd,
			    G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
	vm_flush(data);
	return G_SOURCE_CONTINUE;
}

void vm_flush(struct vm *vm)
{
	GByteArray *outbox = vm->link.outbox;
	ssize_t sent;

	if (!vm->pid)
		return;
	sent = send(vm->fds[VM_PORT], outbox->data, outbox->len,
		    MSG_DONTWAIT | MSG_NOSIGNAL);
	if (sent > 0)
		g_byte_array_remove_range(outbox, 0, sent);
	if (!outbox->len)
		loop_remove(&vm->writer);
	else if (!vm->writer)
		vm->writer = g_unix_fd_add(vm->fds[VM_PORT], G_IO_OUT,
					   on_writable, vm);
}

static bool make_pair(int *ours, int *theirs, GError **error)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return lab_fail(error, "cannot make a socket for QEMU: %s",
				g_strerror(errno));
	*ours = pair[0];
	*theirs = pair[1];
	return true;
}

/*
 * The UART writes a byte at a time, and a vCPU spins in printk while there is
 * no room. A socket is full after some 280 such writes. A pipe takes 64 KiB,
 * which lasts from one of a large fleet's rounds to the next.
 */
static bool make_console(int *ours, int *theirs, GError **error)
{
	int ends[2];

	if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
		return false;
	*ours = ends[0];
	*theirs = ends[1];
	return g_unix_set_fd_nonblocking(*ours, TRUE, error);
}

static bool spawn(struct vm *vm, const struct vm_config *config,
		  int fds[CHILD_FDS], int *log_fd, GError **error)
{
	struct process_options options = {
		.fds = fds,
		.fd_count = CHILD_FD(QEMU_FD_SHARES),
		.cgroup_dir = config->cgroup_dir,
		.cpus = config->host_cpus,
	};
	int i;

	fds[CHILD_FD(QEMU_FD_INITRD)] = initramfs_fd(config->image);
	if (!make_pair(&vm->fds[VM_LOG], log_fd, error) ||
	    !make_console(&vm->fds[VM_CONSOLE], &fds[CHILD_FD(QEMU_FD_CONSOLE)],
			  error) ||
	    !make_pair(&vm->fds[VM_PORT], &fds[CHILD_FD(QEMU_FD_PORT)],
		       error) ||
	    !make_pair(&vm->qmp_fd, &fds[CHILD_FD(QEMU_FD_QMP)], error))
		return false;
	for (i = 0; config->shares[i].dir; i++) {
		fds[options.fd_count] = share_start(config, &config->shares[i],
						    *log_fd, &vm->daemons[i],
						    error);
		if (fds[options.fd_count++] < 0)
			return false;
	}
	options.output_fd = *log_fd;
	vm->pid = process_start(STRV(vm->argv), &options, error);
	return vm->pid;
}

/* The kernel holds the archive and its unpacked copy at once. */
bool vm_check_memory(const struct vm_config *config, GError **error)
{
	u64 needed_mib = (initramfs_bytes(config->image) >> 20) * 2 + 80;

	if (config->memory_bytes >> 20 >= needed_mib)
		return true;
	return lab_fail(
		error,
		"the guest's memory is too small: its kernel and files need %llu MiB",
		(unsigned long long)needed_mib);
}

struct vm *vm_start(const struct vm_config *config, GError **error)
{
	g_autoptr(vm_t) vm = g_new0(struct vm, 1);
	int fds[CHILD_FDS], log_fd = -1, i;
	bool ok;

	memset(fds, -1, sizeof(fds));
	memset(vm->fds, -1, sizeof(vm->fds));
	vm->qmp_fd = -1;
	vm->argv = qemu_command(config);
	vm->log = g_string_new(NULL);
	link_init(&vm->link);
	ok = console_open(&vm->console, config->console_path, error) &&
	     qemu_check(config->kernel->arch, error) &&
	     vm_check_memory(config, error) &&
	     spawn(vm, config, fds, &log_fd, error);
	close_and_clear(&log_fd);
	for (i = CHILD_FD(QEMU_FD_CONSOLE); i < CHILD_FDS; i++)
		close_and_clear(&fds[i]);
	if (!ok)
		return NULL;
	for (i = 0; i < VM_STREAMS; i++)
		vm->watches[i] =
			g_unix_fd_add(vm->fds[i], G_IO_IN, on_readable, vm);
	return g_steal_pointer(&vm);
}

void vm_free(struct vm *vm)
{
	if (!vm)
		return;
	/* Tasks may be gone already, and draining the port would call them. */
	vm->link.fault = "more after its end";
	vm_kill(vm);
	console_close(&vm->console);
	link_clear(&vm->link);
	g_string_free(vm->log, TRUE);
	g_ptr_array_unref(vm->argv);
	g_free(vm);
}
