/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the kernel work on a cgroup's memory. These block, and suit any thread. */
#ifndef HOST_RECLAIM_H
#define HOST_RECLAIM_H

#include <glib.h>
#include <kchase/base.h>

/* To find less than @bytes is no failure, and sets *@fell_short. */
bool reclaim_from(const char *cgroup_dir, u64 bytes, bool *fell_short,
		  GError **error);

/* One pass of MGLRU's aging, on each node. */
bool reclaim_age(const char *cgroup_dir, GError **error);

#endif /* HOST_RECLAIM_H */
