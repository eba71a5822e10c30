/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which host CPUs each vCPU may run on. */
#ifndef FLEET_PLACEMENT_H
#define FLEET_PLACEMENT_H

#include "experiment/settings.h"

/* The experiment's host_cpus, or else all that chaselab may use. */
void placement_pool(const struct settings *settings, cpu_set_t *pool);

/* The number of guests, or 0 with @error set. */
unsigned int placement_guests(const struct settings *settings, GError **error);

/*
 * The vCPUs of the fleet are dealt out over @pool in order, wrapping round. A
 * pinned vCPU gets the CPU that it is dealt, and a per-guest one all those of
 * its guest.
 */
void placement_cpus(const struct settings *settings, const cpu_set_t *pool,
		    unsigned int guest, unsigned int vcpu, cpu_set_t *cpus);

/* All the CPUs that some vCPU of @guests guests may run on. */
void placement_used(const struct settings *settings, unsigned int guests,
		    cpu_set_t *used);

/* Fails if a vCPU would count on a balancer that its CPUs do not have. */
bool placement_check(const struct settings *settings, unsigned int guests,
		     GError **error);

#endif /* FLEET_PLACEMENT_H */
