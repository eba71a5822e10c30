// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "run/machine/share.h"
#include "run/machine/virtiofsd.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

#define ANSWER_TIMEOUT_S 60

/*
 * The daemon wants a socket to accept from. Ours has an abstract name, which
 * leaves no file behind, and a backlog that our own connection fills.
 */
static bool connect_pair(int listener, int client)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	struct sockaddr *address = (struct sockaddr *)&name;
	socklen_t size = sizeof(name);

	return listener >= 0 && client >= 0 &&
	       !bind(listener, address, sizeof(name.sun_family)) &&
	       !listen(listener, 0) && !getsockname(listener, address, &size) &&
	       !connect(client, address, size) && !fcntl(client, F_SETFL, 0);
}

/* Returns a connected socket and sets *@pid, or returns -1. */
static int start(GPtrArray *argv, struct process_options options, GPid *pid,
		 GError **error)
{
	int listener, client;

	listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	/* If another process connects first, ours fails rather than waits. */
	client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	options.fds = &listener;
	options.fd_count = 1;
	if (connect_pair(listener, client))
		*pid = process_start(STRV(argv), &options, error);
	else
		lab_fail(error, "cannot make a socket for virtiofsd: %s",
			 g_strerror(errno));
	if (listener >= 0)
		close(listener);
	if (*pid)
		return client;
	if (client >= 0)
		close(client);
	return -1;
}

/* The daemon answers vhost-user only once it is in its sandbox. */
static bool answers(int client)
{
	/* VHOST_USER_GET_FEATURES, in version 1, with no payload. */
	static const uint32_t request[] = { 1, 1, 0 };
	GPollFD readable = { client, G_IO_IN, 0 };
	uint32_t reply;

	return send(client, request, sizeof(request), MSG_NOSIGNAL) > 0 &&
	       g_poll(&readable, 1, ANSWER_TIMEOUT_S * 1000) > 0 &&
	       read(client, &reply, sizeof(reply)) == sizeof(reply) &&
	       reply == request[0];
}

/* The last words of a daemon that has failed, on one line. */
static char *complaint(GPid pid, int log_fd)
{
	g_autofree char *text = NULL;
	char words[1000];
	ssize_t size;

	process_await(pid, loop_after(SECONDS(5)));
	size = recv(log_fd, words, sizeof(words), MSG_DONTWAIT);
	if (size <= 0)
		return g_strdup("it gives no answer");
	text = text_printable(words, size);
	return text_one_line(text);
}

static bool try_sandbox(const char *daemon, const char *sandbox,
			const struct machine_share *share, GError **error)
{
	g_autoptr(GPtrArray) argv = virtiofsd_command(daemon, sandbox, share);
	struct process_options options = {};
	int log_fd = -1, client = -1;
	g_autofree char *why = NULL;
	GPid pid = 0;
	bool started;

	if (process_socket(&log_fd, &options.output_fd, error)) {
		client = start(argv, options, &pid, error);
		close(options.output_fd);
	}
	started = pid;
	if (started && !answers(client))
		why = complaint(pid, log_fd);
	process_kill(&pid);
	close_and_clear(&log_fd);
	close_and_clear(&client);
	if (!why)
		return started;
	return lab_fail(error, "virtiofsd cannot share %s%s: %s", share->dir,
			geteuid() ? " (without root it needs user namespaces)" :
				    "",
			why);
}

/* The first that works, tried once for each kind of directory; or NULL. */
static const char *choose_sandbox(const char *daemon,
				  const struct machine_share *share,
				  GError **error)
{
	const char *const *sandbox = virtiofsd_sandboxes(daemon, share->dir);
	static GData *chosen;
	const char *kind = *sandbox,
		   *known = g_datalist_get_data(&chosen, kind);

	if (known)
		return known;
	for (; *sandbox; sandbox++) {
		if (try_sandbox(daemon, *sandbox, share,
				sandbox[1] ? NULL : error)) {
			g_datalist_set_data(&chosen, kind, (char *)*sandbox);
			break;
		}
	}
	return *sandbox;
}

static GPtrArray *command_for(const struct machine_share *share, GError **error)
{
	g_autofree char *daemon = virtiofsd_find(error);
	const char *sandbox;

	if (!daemon)
		return NULL;
	if (!g_file_test(share->dir, G_FILE_TEST_IS_DIR))
		return lab_null(error, "cannot share %s: no such directory",
				share->dir);
	sandbox = choose_sandbox(daemon, share, error);
	return sandbox ? virtiofsd_command(daemon, sandbox, share) : NULL;
}

int share_start(const struct machine_config *config,
		const struct machine_share *share, int log_fd, GPid *pid,
		GError **error)
{
	g_autoptr(GPtrArray) argv = command_for(share, error);
	const struct process_options options = {
		.output_fd = log_fd,
		.cgroup_dir = config->cgroup_dir,
		.cpus = config->host_cpus,
	};

	*pid = 0;
	return argv ? start(argv, options, pid, error) : -1;
}

bool share_try(const struct machine_share *share, GError **error)
{
	g_autoptr(GPtrArray) argv = command_for(share, error);

	return argv;
}

bool share_check(GError **error)
{
	const struct machine_share share = { .dir = g_get_tmp_dir() };

	return share_try(&share, error);
}
