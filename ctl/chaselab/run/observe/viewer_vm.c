// SPDX-License-Identifier: GPL-2.0-or-later
/* perf kvm top on a VM that someone else has started. */
#include <sys/syscall.h>
#include <unistd.h>

#include "run/host/vms.h"
#include "run/machine/ssh.h"
#include "run/observe/perf.h"
#include "run/observe/viewer_parts.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/script.h"
#include "util/text.h"

#define SSH_END_S 10

SCRIPT(symbols_script, "run/observe/kallsyms.sh");

static bool fetch_symbols(struct view *view, pid_t pid,
			  const struct machine_login *login, GError **error)
{
	g_autoptr(GPtrArray) argv = ssh_command(login, symbols_script, NULL);
	struct process_options options = { .output_fd = STDERR_FILENO };
	char line[LINE_BYTES];
	FILE *from;
	GPid ssh;
	bool ok;
	int fd;

	if (!process_socket(&fd, &options.stdio_fd, error))
		return false;
	note("fetching the symbols of %s", login->destination);
	ssh = process_start(STRV(argv), &options, error);
	close(options.stdio_fd);
	from = fdopen(fd, "r");
	ok = ssh && view_add_guest(view, pid, from, error);
	/* An empty line of the login's own would have ended the list. */
	if (ok && lines_next(from, line))
		ok = lab_fail(
			error,
			"the login prints text of its own, as from .bashrc: keep it quiet without a terminal");
	if (ok)
		process_await(ssh, loop_after(SECONDS(SSH_END_S)));
	fclose(from);
	return (!process_kill(&ssh) && ok) ||
	       (ok &&
		lab_fail(error, "cannot read /proc/kallsyms in %s over ssh",
			 login->destination));
}

static bool read_symbols(struct view *view, pid_t pid, const char *dir,
			 GError **error)
{
	g_autofree char *path = g_build_filename(dir, "kallsyms", NULL);
	FILE *from = fopen(path, "re");
	bool ok;

	if (!from)
		return lab_fail(
			error,
			"cannot read %s: %s; give --ssh DEST, or with --symbols the directory that 'chasectl symbols' wrote in the guest",
			path, g_strerror(errno));
	ok = view_add_guest(view, pid, from, error);
	fclose(from);
	return ok;
}

/* perf knows a VM by its process, and the user may have named a thread. Returns 0 on failure. */
static pid_t find_process(const struct machine_login *login, GError **error)
{
	g_autofree char *given = ssh_qemu_pid(login, error);
	const char *dir =
		text_intern("/proc/%s", given ? g_strstrip(given) : "");
	g_autofree char *status = file_text(dir, "status");
	g_autofree char *pid = text_first_match(status, "^Tgid:\\s*(\\d+)");

	if (!given)
		return 0;
	if (!pid)
		return lab_fail(error, "there is no process %s", given);
	if (access(text_intern("%s/fd", dir), R_OK))
		return lab_fail(error, "process %s is another user's: use sudo",
				given);
	if (!vms_has_one(given))
		return lab_fail(error, "process %s runs no VM on KVM", given);
	return (pid_t)g_ascii_strtoll(pid, NULL, 10);
}

bool viewer_show_vm(const struct machine_login *login, const char *symbols,
		    const char *const *perf_args, GError **error)
{
	pid_t pid = find_process(login, error);
	g_autoptr(GPtrArray) args = argv_new();
	struct view view = { .end_fd = -1 };
	bool ok = pid && perf_check_installed(error);

	if (ok) {
		view.end_fd = (int)syscall(SYS_pidfd_open, pid, 0);
		ok = login->destination ?
			     fetch_symbols(&view, pid, login, error) :
			     read_symbols(&view, pid, symbols, error);
	}
	if (ok && !view.named)
		ok = lab_fail(
			error,
			"the guest's symbols have no addresses: read them as root or with sudo, with kernel.kptr_restrict below 2");
	argv_add(args, "--pid=%d", pid);
	argv_extend(args, perf_args);
	ok = ok && view_show(&view, STRV(args), error);
	if (ok && view.ended)
		note("the VM has ended");
	close_and_clear(&view.end_fd);
	view_clear(&view);
	return ok;
}
