/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One repeat's cgroup v2 groups: one for the fleet, and in it one a guest. */
#ifndef HOST_CGROUPS_H
#define HOST_CGROUPS_H

#include "run/host/host.h"
#include "run/host/journal.h"

struct cgroups;

/**
 * cgroups_create() - make the groups, as yet without limits
 * @host: its journal records them
 * @settings: the cell
 * @owners: each guest's group; it must outlive the result
 * @guests: their number
 * @error: set on failure
 *
 * Where groups cannot be had (no root, no cgroup v2) and no setting needs
 * them, the result is a set without groups, and stderr is told once. All the
 * functions below accept such a set.
 *
 * Return: the set, or NULL.
 */
struct cgroups *cgroups_create(struct host *host,
			       const struct settings *settings,
			       const struct settings *const *owners,
			       unsigned int guests, GError **error);

/* A set without groups, which sets no limit. */
struct cgroups *cgroups_none(void);

/* The directory of a guest's group, or NULL without groups. */
const char *cgroups_guest_dir(const struct cgroups *groups, unsigned int guest);

/*
 * Where its processes start, which may be below that; or NULL. A process joins
 * by writing "0" to cgroup.procs in there, between fork and exec.
 */
const char *cgroups_start_dir(const struct cgroups *groups, unsigned int guest);

/* Gives each vCPU's thread a group of its own, if the layout has those. */
bool cgroups_place_vcpus(const struct cgroups *groups, unsigned int guest,
			 const pid_t *tids, unsigned int vcpus, GError **error);

/* The directory of the fleet's group, or NULL without groups. */
const char *cgroups_fleet_dir(const struct cgroups *groups);

/*
 * Sets the limits and reads them back. Blocks while the kernel reclaims, and
 * fails on a signal.
 */
bool cgroups_limit(struct cgroups *groups, GError **error);

/* The same for one guest's @setting: memory_high, memory_max or cgroup.FILE. */
bool cgroups_set(const struct cgroups *groups, unsigned int guest,
		 const struct host_setting *setting, GError **error);

/* Lifts the limits, so that guests report and shut down at full speed. */
void cgroups_unlimit(struct cgroups *groups);

/* Whether the OOM killer has killed a process of this guest. */
bool cgroups_oom_killed(const struct cgroups *groups, unsigned int guest);

/* Removes the groups, once the guests have ended, and frees @groups. */
bool cgroups_remove(struct cgroups *groups, GError **error);

/* Whether groups with a memory controller can be made; if not, @error says why. */
bool cgroups_check(GError **error);

/* Whether some setting of the @cell cannot do without groups. */
bool cgroups_needed(const struct settings *cell);

/* The journal's way back from cgroups_create(). */
extern const struct undo cgroups_undo[];

/* The groups' part in knobs_check() and knobs_explain(). */
void cgroups_check_limits(const struct settings *settings, GPtrArray *problems);
void cgroups_explain_limits(const struct settings *settings,
			    GPtrArray *changes);

#endif /* HOST_CGROUPS_H */
