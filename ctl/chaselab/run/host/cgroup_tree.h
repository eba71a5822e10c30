/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cgroups.c, which makes the groups, shares with cgroup_limits.c. */
#ifndef HOST_CGROUP_TREE_H
#define HOST_CGROUP_TREE_H

#include "run/host/cgroups.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

struct cgroups {
	struct journal *journal; /* NULL without groups */
	unsigned int journal_start;
	const struct settings *cell;
	const struct settings *const *owners;
	char *fleet; /* as sysfs_write() takes it */
	char *fleet_dir;
	GPtrArray *guest_dirs;
	GPtrArray *start_dirs;
};

/* A new string, as sysfs_write() takes it. */
char *cgroup_of_guest(const struct cgroups *groups, unsigned int guest);

bool cgroup_write(const char *group, const char *file, const char *value,
		  GError **error);

/* Whether the file at @path has @controller among its words. */
bool cgroup_lists(const char *path, const char *controller);

/* A new list of those that the groups of @cell have. */
GPtrArray *cgroup_controllers(const struct settings *cell);

#endif /* HOST_CGROUP_TREE_H */
