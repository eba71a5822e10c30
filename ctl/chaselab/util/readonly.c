// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/readonly.h"

static bool put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

static bool map_to_itself(const char *path, unsigned int id)
{
	char text[64];

	snprintf(text, sizeof(text), "%u %u 1", id, id);
	return put(path, text);
}

/* Without root that takes a user namespace, in which we stay ourselves. */
static bool own_the_mounts(void)
{
	uid_t user = geteuid();
	gid_t group = getegid();

	if (!user)
		return !unshare(CLONE_NEWNS);
	return !unshare(CLONE_NEWUSER | CLONE_NEWNS) &&
	       put("/proc/self/setgroups", "deny") &&
	       map_to_itself("/proc/self/uid_map", user) &&
	       map_to_itself("/proc/self/gid_map", group);
}

void readonly_enter(void)
{
	struct mount_attr closed = { .attr_set = MOUNT_ATTR_RDONLY };
	struct mount_attr opened = { .attr_clr = MOUNT_ATTR_RDONLY };

	if (!own_the_mounts())
		return;
	syscall(SYS_mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, &closed,
		sizeof(closed));
	/* The child may need to set up a user namespace of its own. */
	syscall(SYS_mount_setattr, AT_FDCWD, "/proc", 0, &opened,
		sizeof(opened));
}
