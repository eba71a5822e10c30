/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A running QEMU, and the agent inside it. Its sockets are served by
 * loop_step(), so any wait keeps every machine going.
 */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "machine/console.h"
#include "machine/link.h"
#include "machine/qemu.h"

/* Boots of one guest, the first included. */
#define VM_BOOT_TRIES	  3
#define VM_BOOT_TIMEOUT_S 180

enum vm_stream {
	VM_PORT,
	VM_CONSOLE,
	VM_LOG,
	VM_STREAMS
};

/**
 * struct vm - a virtual machine; others only read it, but for @link
 * @argv: QEMU's command line
 * @pid: QEMU, or 0 once it has ended
 * @wait_status: how it ended, or PROCESS_STUCK
 * @link: the conversation with the agent; call vm_flush() after adding to it
 * @console: its console
 * @log: the end of what QEMU and virtiofsd have printed
 * @fds: our ends of its streams, or -1
 * @watches: their sources
 * @writer: the source that waits for room in the port
 * @qmp_fd: the monitor of a machine that started paused
 * @daemons: virtiofsd, for each share
 */
struct vm {
	GPtrArray *argv;
	GPid pid;
	int wait_status;
	struct link link;
	struct console console;
	GString *log;
	int fds[VM_STREAMS];
	guint watches[VM_STREAMS];
	guint writer;
	int qmp_fd;
	GPid daemons[VM_MAX_SHARES];
};

/* Starts QEMU and returns at once. The agent is up at link.greeted. */
struct vm *vm_start(const struct vm_config *config, GError **error);

/* Starts QEMU and waits for the agent. A guest that fails is booted again. */
struct vm *vm_boot(const struct vm_config *config, u64 deadline_ns,
		   GError **error);

/* Whether a boot that failed may go better: QEMU did not refuse to start. */
bool vm_worth_retry(const struct vm *vm);

/* Returns true if the machine has ended or gone wrong, and says how. */
bool vm_failed(const struct vm *vm, GError **error);

/* Whether QEMU has reported that KVM cannot go on. */
bool vm_kvm_gave_up(const struct vm *vm);

/* Adds the last words of the guest and of QEMU to *@error. */
void vm_explain(const struct vm *vm, GError **error);

/* One loop_step(). False on a signal, the deadline, or vm_failed(). */
bool vm_step(struct vm *vm, u64 deadline_ns, GError **error);

void vm_flush(struct vm *vm);

/* Starts a program in the guest. */
bool vm_exec(struct vm *vm, struct task *task, const char *const *argv,
	     GError **error);

/**
 * vm_run() - run a program in the guest, and wait for it
 * @vm: the machine, which is killed if the program cannot be waited for
 * @argv: the program and its arguments
 * @stdout_fd: gets its output, or -1
 * @deadline_ns: when to give up
 * @error: set, with its stderr, unless it exits with 0; and past 256 MiB
 *
 * Return: true on success.
 */
bool vm_run(struct vm *vm, const char *const *argv, int stdout_fd,
	    u64 deadline_ns, GError **error);

/* Asks the guest to end, and waits a while, so that its console is whole. */
void vm_shut_down(struct vm *vm);

/* Ends QEMU now. What it left can still be read. */
void vm_kill(struct vm *vm);

/* The same in two steps, so that many machines can end by one deadline. */
void vm_doom(const struct vm *vm);
void vm_kill_by(struct vm *vm, u64 deadline_ns);

void vm_free(struct vm *vm);

typedef struct vm vm_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vm_t, vm_free)

/* Fails if the machine's memory cannot hold its files, as vm_start() would. */
bool vm_check_memory(const struct vm_config *config, GError **error);

#endif /* MACHINE_MACHINE_H */
