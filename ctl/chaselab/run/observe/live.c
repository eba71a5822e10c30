// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "run/observe/live.h"
#include "util/lines.h"
#include "util/process.h"

#define NAME_PREFIX "chaselab-run-"
#define BACKLOG	    4

static socklen_t name_of(pid_t pid, struct sockaddr_un *name)
{
	*name = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return offsetof(struct sockaddr_un, sun_path) + 1 +
	       g_snprintf(name->sun_path + 1, sizeof(name->sun_path) - 1,
			  NAME_PREFIX "%d", pid);
}

static struct ucred peer_of(int fd)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}

int live_listen(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un name;
	socklen_t size = name_of(getpid(), &name);

	if (fd >= 0 &&
	    (bind(fd, (struct sockaddr *)&name, size) || listen(fd, BACKLOG)))
		close_and_clear(&fd);
	return fd;
}

int live_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	uid_t user = peer_of(fd).uid;

	if (user && user != geteuid())
		close_and_clear(&fd);
	return fd;
}

bool live_send(int viewer, const char *text, size_t size)
{
	return send(viewer, text, size, MSG_NOSIGNAL) == (ssize_t)size;
}

GArray *live_list(void)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	FILE *sockets = fopen("/proc/net/unix", "re");
	char line[LINE_BYTES];

	while (sockets && lines_next(sockets, line)) {
		const char *name = strstr(line, " @" NAME_PREFIX);
		pid_t pid;

		/* Accepted sockets have the name too, but not this flag. */
		if (!name || !strstr(line, " 00010000 "))
			continue;
		pid = (pid_t)strtol(name + strlen(" @" NAME_PREFIX), NULL, 10);
		g_array_append_val(pids, pid);
	}
	if (sockets)
		fclose(sockets);
	return pids;
}

int live_connect(pid_t pid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un name;
	socklen_t size = name_of(pid, &name);

	/* Anyone may take a name, so see that it is who it says. */
	if (fd >= 0 && (connect(fd, (struct sockaddr *)&name, size) ||
			peer_of(fd).pid != pid))
		close_and_clear(&fd);
	return fd;
}
