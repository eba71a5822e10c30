// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/defaults.h"
#include "run/fleet/placement.h"
#include "run/host/cpus.h"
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

void placement_cpus(const struct settings *group, const cpu_set_t *pool,
		    u64 turn, unsigned int vcpu, cpu_set_t *cpus)
{
	unsigned int other;

	if (group->placement == PLACEMENT_SHARED) {
		*cpus = *pool;
		return;
	}
	CPU_ZERO(cpus);
	for (other = 0; other < group->vcpus; other++) {
		int cpu = defaults_dealt_cpu(pool, turn + other);

		if (other == vcpu || group->placement == PLACEMENT_PER_GUEST)
			CPU_SET(cpu, cpus);
	}
}

void placement_used(const struct settings *group, u64 turn, cpu_set_t *used)
{
	unsigned int vcpu;
	cpu_set_t pool;

	placement_pool(group, &pool);
	*used = pool;
	if (group->placement == PLACEMENT_SHARED)
		return;
	CPU_ZERO(used);
	for (vcpu = 0; vcpu < group->vcpus; vcpu++) {
		int cpu = defaults_dealt_cpu(&pool, turn + vcpu);

		CPU_SET(cpu, used);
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
