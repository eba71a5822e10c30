// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "machine/share.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/process.h"
#include "util/text.h"

/* QEMU's own daemon, up to 7.2. Its successor has other options. */
#define OLD_DAEMON "/usr/lib/qemu/virtiofsd"

#define MAP_ROOT	"--map-root-user"
#define MAP_GROUPS	"--map-groups=auto"
#define CHECK_TIMEOUT_S 60

/*
 * The old daemon must be root, if only in a user namespace, and drops its
 * supplementary groups. There that takes a map made by newgidmap.
 */
static bool needs_group_map(const char *daemon)
{
	return !strcmp(daemon, OLD_DAEMON) && geteuid() && getgroups(0, NULL);
}

static bool check_group_map(GError **error)
{
	g_autofree char *mapper = g_find_program_in_path("newgidmap");
	g_autoptr(GError) cause = NULL;
	g_autofree char *output = NULL;

	if (!mapper)
		return lab_fail(
			error,
			"without root, QEMU's virtiofsd needs newgidmap: install uidmap");
	output = process_run(ARGV("unshare", MAP_ROOT, MAP_GROUPS, "true"),
			     NULL, CHECK_TIMEOUT_S, &cause);
	return output ||
	       lab_fail(
		       error,
		       "without root, QEMU's virtiofsd needs user namespaces, and a range for you in /etc/subgid (usermod --add-subgids): %s",
		       cause->message);
}

char *share_find_daemon(GError **error)
{
	static const char *const places[] = {
		"/usr/libexec/virtiofsd",
		"/usr/lib/virtiofsd",
		"virtiofsd",
		OLD_DAEMON,
	};
	char *path = NULL;
	size_t i;

	for (i = 0; !path && i < G_N_ELEMENTS(places); i++)
		path = g_find_program_in_path(places[i]);
	if (!path)
		lab_fail(
			error,
			"a shared folder needs virtiofsd: install virtiofsd, or qemu-system-common up to 7.2");
	else if (needs_group_map(path) && !check_group_map(error))
		g_clear_pointer(&path, g_free);
	return path;
}

/*
 * The new daemon's sandbox makes the folder its root. For / that confines
 * nothing, and pivot_root() refuses it.
 */
static const char *sandbox_for(const char *dir)
{
	g_autofree char *real = realpath(dir, NULL);

	return g_strcmp0(real, "/") ? "namespace" : "none";
}

/*
 * A daemon holds a descriptor for each file that the guest knows. READDIRPLUS
 * would make that every file in a folder that it has merely listed.
 */
static GPtrArray *daemon_command(const char *daemon,
				 const struct machine_share *share)
{
	const char *cache = share->cache ? share->cache : "auto";
	g_autofree char *absolute = g_canonicalize_filename(share->dir, NULL);
	g_autoptr(GString) dir = g_string_new(absolute);
	bool old = !strcmp(daemon, OLD_DAEMON);
	GPtrArray *argv = argv_new();

	if (old && geteuid())
		argv_extend(argv, ARGV("unshare", MAP_ROOT));
	if (needs_group_map(daemon))
		argv_add(argv, MAP_GROUPS);
	if (share->read_only) {
		g_ptr_array_add(argv, paths_self());
		argv_add(argv, "read-only");
	}
	if (!old) {
		argv_extend(argv, ARGV(daemon, "--fd=3", "--log-level=error",
				       "--no-readdirplus", "--shared-dir",
				       absolute, "--cache", cache, "--sandbox",
				       sandbox_for(absolute)));
		return argv;
	}
	g_string_replace(dir, "\\", "\\\\", 0);
	g_string_replace(dir, ",", "\\,", 0);
	argv_extend(argv, ARGV(daemon, "--fd=3", "-o", "no_readdirplus", "-o"));
	argv_add(argv, "log_level=err,sandbox=chroot,cache=%s,source=%s", cache,
		 dir->str);
	return argv;
}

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

int share_start(const struct machine_config *config,
		const struct machine_share *share, int log_fd, GPid *pid,
		GError **error)
{
	g_autofree char *daemon = share_find_daemon(error);
	struct process_options options = {
		.output_fd = log_fd,
		.fd_count = 1,
		.cgroup_dir = config->cgroup_dir,
		.cpus = config->host_cpus,
	};
	g_autoptr(GPtrArray) argv = NULL;
	int listener, client;

	*pid = 0;
	if (!daemon)
		return -1;
	if (!g_file_test(share->dir, G_FILE_TEST_IS_DIR)) {
		lab_fail(error, "cannot share %s: no such folder", share->dir);
		return -1;
	}
	argv = daemon_command(daemon, share);
	listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	/* If another process connects first, ours fails rather than waits. */
	client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	options.fds = &listener;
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
	       g_poll(&readable, 1, CHECK_TIMEOUT_S * 1000) > 0 &&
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

bool share_try(const struct machine_share *share, GError **error)
{
	static const struct machine_config anywhere;
	int ours = -1, theirs = -1, client = -1;
	g_autofree char *why = NULL;
	GPid pid = 0;

	if (process_socket(&ours, &theirs, error))
		client = share_start(&anywhere, share, theirs, &pid, error);
	if (client >= 0 && !answers(client))
		why = complaint(pid, ours);
	process_kill(&pid);
	close_and_clear(&ours);
	close_and_clear(&theirs);
	if (client < 0)
		return false;
	close(client);
	return !why || lab_fail(error, "virtiofsd cannot share %s: %s",
				share->dir, why);
}

bool share_check(GError **error)
{
	const struct machine_share share = { .dir = g_get_tmp_dir() };
	static bool works;

	works = works || share_try(&share, error);
	return works;
}
