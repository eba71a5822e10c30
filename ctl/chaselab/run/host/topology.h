/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How alike the CPUs of a pool are. */
#ifndef HOST_TOPOLOGY_H
#define HOST_TOPOLOGY_H

#include <json.h>
#include <sched.h>

#include "experiment/settings.h"

/*
 * A new object: the list of @cpus, and how many "cores", "core_kinds",
 * "packages" and NUMA "nodes" they are on. What cannot be read is null.
 */
json_object *topology_describe(const cpu_set_t *cpus);

/*
 * Warns if the CPUs of @pool are unlike. SMT siblings count unless @free_cores:
 * the scheduler chooses, and can give each vCPU a core.
 */
void topology_warn(json_object *pool, bool free_cores, json_object *warnings);

/* The CPU of @pool whose @turn it is, when no core gives a second thread before all gave one. */
int topology_dealt_cpu(const cpu_set_t *pool, u64 turn);

/*
 * The host nodes that a @group's memory is bound to, or none. hugetlb pages come from a
 * pool that is spread over all nodes, so they are bound to those of its host_cpus.
 */
void topology_memory_nodes(const struct settings *group, cpu_set_t *nodes);

/* The CPUs of the host node that guest node @index of @group is bound to alone, if it is. */
bool topology_paired_cpus(const struct settings *group, unsigned int index,
			  cpu_set_t *cpus);

#endif /* HOST_TOPOLOGY_H */
