// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/defaults.h"
#include "run/fleet/placement.h"
#include "run/host/cpus.h"
#include "run/host/topology.h"
#include "util/error.h"

void placement_pool(const struct settings *group, cpu_set_t *pool)
{
	if (CPU_COUNT(&group->host_cpus))
		cpus_skip_spare(&group->host_cpus, pool);
	else
		cpus_available(pool);
}

unsigned int placement_guests(const struct settings *settings, GError **error)
{
	const struct settings *group;
	cpu_set_t pool;

	for_each_group(group, settings) {
		placement_pool(group, &pool);
		if (!CPU_COUNT(&pool))
			return lab_fail(
				error,
				"guests can use only host CPUs below %d, and chaselab is kept off those: set host_cpus",
				CPU_SETSIZE);
	}
	cpus_available(&pool);
	return settings_guests(settings, CPU_COUNT(&pool), error);
}

u64 placement_first_turn(const struct settings *cell,
			 const struct settings *group)
{
	const struct settings *other;
	u64 turn = 0;

	for_each_group(other, cell) {
		if (other == group)
			break;
		if (other->placement != PLACEMENT_SHARED &&
		    CPU_EQUAL(&other->host_cpus, &group->host_cpus))
			turn += placement_guests(other, NULL) * other->vcpus;
	}
	return turn;
}

/* Takes @pool down to those of its CPUs that are in @part, if there are @least of them. */
static bool narrow(cpu_set_t *pool, cpu_set_t *part, u64 least)
{
	CPU_AND(part, part, pool);
	if ((u64)CPU_COUNT(part) < least)
		return false;
	*pool = *part;
	return true;
}

void placement_cpus(const struct settings *group, const cpu_set_t *pool,
		    u64 turn, unsigned int vcpu, cpu_set_t *cpus)
{
	unsigned int each = group->vcpus, nodes = MAX(group->guest_nodes, 1),
		     other;
	/* Who lists the CPUs may want siblings. */
	int (*deal)(const cpu_set_t *pool, u64 turn) =
		CPU_COUNT(&group->host_cpus) ? defaults_dealt_cpu :
					       topology_dealt_cpu;
	cpu_set_t own = *pool, part;

	if (group->placement != PLACEMENT_SHARED &&
	    CPU_COUNT(&group->others_cpus)) {
		cpus_skip_spare(&group->others_cpus, &part);
		CPU_XOR(&part, &part, &own);
		narrow(&own, &part,
		       group->vcpus * placement_guests(group, NULL));
	}
	/* A guest's node is then like a guest of its own, on the node that has its memory. */
	if (topology_paired_cpus(group, vcpu / (each / nodes), &part) &&
	    narrow(&own, &part, 1)) {
		each /= nodes;
		turn /= nodes;
	}
	*cpus = own;
	if (group->placement == PLACEMENT_SHARED)
		return;
	CPU_ZERO(cpus);
	for (other = 0; other < each; other++) {
		if (other == vcpu % each ||
		    group->placement == PLACEMENT_PER_GUEST) {
			int cpu = deal(&own, turn + other);

			CPU_SET(cpu, cpus);
		}
	}
}

void placement_used(const struct settings *group, u64 turn, cpu_set_t *used)
{
	cpu_set_t pool, cpus;
	unsigned int vcpu;

	placement_pool(group, &pool);
	CPU_ZERO(used);
	for (vcpu = 0; vcpu < group->vcpus; vcpu++) {
		placement_cpus(group, &pool, turn, vcpu, &cpus);
		CPU_OR(used, used, &cpus);
	}
}

bool placement_check(const struct settings *group, u64 turn,
		     unsigned int guests, GError **error)
{
	g_autoptr(GError) cause = NULL;
	cpu_set_t pool, cpus;
	unsigned int guest;

	placement_pool(group, &pool);
	if (cpus_check_balanced(&pool, NULL))
		return true;
	/* After that many guests, the deal comes round again. */
	guests = MIN(guests, (unsigned int)CPU_COUNT(&pool));
	/* A guest's vCPUs have one CPU each, or else all have the same ones. */
	for (guest = 0; guest < guests; guest++) {
		placement_cpus(group, &pool, turn + guest * group->vcpus, 0,
			       &cpus);
		if (!cpus_check_balanced(&cpus, &cause))
			return lab_fail(
				error,
				"%s: set placement = pinned, or leave it out of host_cpus",
				cause->message);
	}
	return true;
}
