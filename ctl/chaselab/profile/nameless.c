// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <unistd.h>

#include "profile/nameless.h"

int nameless_open(GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("chaselab-XXXXXX", &path, error);

	if (fd < 0)
		return -1;
	unlink(path);
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}
