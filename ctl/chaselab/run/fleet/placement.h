/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which host CPUs each vCPU may run on. */
#ifndef FLEET_PLACEMENT_H
#define FLEET_PLACEMENT_H

#include "experiment/settings.h"

/* The group's host_cpus, or else all that chaselab may use. */
void placement_pool(const struct settings *group, cpu_set_t *pool);

/* The number of guests of a group or a cell, or 0 with @error set. */
unsigned int placement_guests(const struct settings *settings, GError **error);

/*
 * vCPUs are dealt out over a pool in order, wrapping round, and a group goes on
 * where the last with that pool left off. This is the turn of @group's first.
 */
u64 placement_first_turn(const struct settings *cell,
			 const struct settings *group);

/*
 * For the guest whose first vCPU has @turn. A pinned vCPU gets the CPU that it is
 * dealt, and a per-guest one all those of its guest.
 */
void placement_cpus(const struct settings *group, const cpu_set_t *pool,
		    u64 turn, unsigned int vcpu, cpu_set_t *cpus);

/* All the CPUs that some vCPU of that guest may run on. */
void placement_used(const struct settings *group, u64 turn, cpu_set_t *used);

/* Fails if a vCPU would count on a balancer that its CPUs do not have. */
bool placement_check(const struct settings *group, u64 turn,
		     unsigned int guests, GError **error);

#endif /* FLEET_PLACEMENT_H */
