// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting on one machine: its boot, its programs and its end. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "machine/machine.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

#define SHUTDOWN_TIMEOUT_S 20
#define RUN_STDERR_BYTES   2000
#define RUN_MAX_BYTES	   (256UL << 20)

/* On these QEMU prints the registers, and then stays paused for ever. */
bool vm_kvm_gave_up(const struct vm *vm)
{
	return strstr(vm->log->str, "KVM internal error") ||
	       strstr(vm->log->str, "KVM: entry failed") ||
	       strstr(vm->log->str, "kvm run failed") ||
	       strstr(vm->log->str, "\nEFER=");
}

bool vm_failed(const struct vm *vm, GError **error)
{
	int status = vm->wait_status;

	if (vm->link.fault)
		lab_fail(error, "the guest sent %s", vm->link.fault);
	else if (vm_kvm_gave_up(vm))
		lab_fail(error, "KVM could not run the guest");
	else if (vm->pid)
		return false;
	else if (status == PROCESS_STUCK)
		lab_fail(error, "QEMU is stuck in the host's kernel");
	else if (WIFSIGNALED(status))
		lab_fail(error, "QEMU was killed by signal %d (%s)",
			 WTERMSIG(status), g_strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		lab_fail(error, "QEMU exited with status %d",
			 WEXITSTATUS(status));
	else if (vm->console.panic)
		lab_fail(error, "the guest's kernel crashed: %s",
			 vm->console.panic);
	else
		lab_fail(error, "the guest shut down or reset");
	return true;
}

void vm_explain(const struct vm *vm, GError **error)
{
	const GString *words = vm->log->len ? vm->log : vm->console.tail;
	g_autofree char *text = text_printable(words->str, words->len);
	char *message;

	if (!error || !*error || !*text || loop_signal())
		return;
	message = g_strdup_printf(
		"%s; %s:\n%s", (*error)->message,
		vm->log->len ? "QEMU said" : "its console ends", text);
	g_free((*error)->message);
	(*error)->message = message;
}

bool vm_step(struct vm *vm, u64 deadline_ns, GError **error)
{
	if (loop_interrupted(error) || vm_failed(vm, error))
		return false;
	return loop_step(deadline_ns) ||
	       lab_fail(error, "timed out waiting for the guest");
}

bool vm_worth_retry(const struct vm *vm)
{
	return !loop_signal() && vm->wait_status != PROCESS_STUCK &&
	       (vm->pid || !WIFEXITED(vm->wait_status) ||
		!WEXITSTATUS(vm->wait_status));
}

struct vm *vm_boot(const struct vm_config *config, u64 deadline_ns,
		   GError **error)
{
	unsigned int tries;

	for (tries = 1;; tries++) {
		u64 limit_ns = loop_after(SECONDS(VM_BOOT_TIMEOUT_S));
		g_autoptr(vm_t) vm = vm_start(config, error);
		g_autoptr(GError) cause = NULL;

		if (!vm)
			return NULL;
		while (!vm->link.greeted &&
		       vm_step(vm, MIN(limit_ns, deadline_ns), &cause))
			;
		if (vm->link.greeted)
			return g_steal_pointer(&vm);
		if (tries == VM_BOOT_TRIES || !vm_worth_retry(vm) ||
		    loop_now_ns() >= deadline_ns) {
			vm_explain(vm, &cause);
			lab_fail(error, "the guest did not boot: %s",
				 cause->message);
			return NULL;
		}
		note("booting again: %s", cause->message);
	}
}

bool vm_exec(struct vm *vm, struct task *task, const char *const *argv,
	     GError **error)
{
	if (!link_exec(&vm->link, task, argv, error))
		return false;
	vm_flush(vm);
	return true;
}

/* @failure is an errno. */
struct capture {
	int fd;
	size_t bytes;
	int failure;
	GString *errors;
};

static void capture_stdout(struct task *task, const char *data, size_t size)
{
	struct capture *capture = task->data;

	capture->bytes += size;
	if (capture->bytes > RUN_MAX_BYTES)
		capture->failure = EFBIG;
	else if (capture->fd >= 0 && !file_write(capture->fd, data, size))
		capture->failure = errno;
}

static void capture_stderr(struct task *task, const char *data, size_t size)
{
	struct capture *capture = task->data;

	text_keep_tail(capture->errors, data, size, RUN_STDERR_BYTES);
}

bool vm_run(struct vm *vm, const char *const *argv, int stdout_fd,
	    u64 deadline_ns, GError **error)
{
	g_autoptr(GString) errors = g_string_new(NULL);
	struct capture capture = { .fd = stdout_fd, .errors = errors };
	struct task task = { .on_stdout = capture_stdout,
			     .on_stderr = capture_stderr,
			     .data = &capture };
	g_autofree char *text = NULL;

	if (!vm_exec(vm, &task, argv, error))
		return false;
	while (!task.done && !capture.failure) {
		if (!vm_step(vm, deadline_ns, error) && !task.done) {
			vm_kill(vm);
			return false;
		}
		g_clear_error(error);
	}
	if (capture.failure) {
		vm_kill(vm);
		return lab_fail(error, "cannot save the output of %s: %s",
				argv[0], g_strerror(capture.failure));
	}
	if (!task.status)
		return true;
	text = text_printable(errors->str, errors->len);
	return lab_fail(error, "%s failed in the guest with status %d: %s",
			argv[0], task.status, text);
}

void vm_shut_down(struct vm *vm)
{
	u64 deadline_ns = loop_after(SECONDS(SHUTDOWN_TIMEOUT_S));

	link_quit(&vm->link);
	vm_flush(vm);
	while (vm_step(vm, deadline_ns, NULL))
		;
	vm_kill(vm);
}
