// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/placement.h"
#include "host/cpus.h"
#include "util/error.h"

void placement_pool(const struct settings *settings, cpu_set_t *pool)
{
	if (CPU_COUNT(&settings->host_cpus))
		cpus_skip_spare(&settings->host_cpus, pool);
	else
		cpus_available(pool);
}

unsigned int placement_guests(const struct settings *settings, GError **error)
{
	cpu_set_t pool;

	placement_pool(settings, &pool);
	if (!CPU_COUNT(&pool))
		return lab_fail(
			error,
			"guests can use only host CPUs below %d, and chaselab is kept off those: set host_cpus",
			CPU_SETSIZE);
	return settings_guests(settings, CPU_COUNT(&pool), error);
}

static int dealt_cpu(const cpu_set_t *pool, u64 turn)
{
	u64 skip = turn % CPU_COUNT(pool);
	int cpu = 0;

	while (!CPU_ISSET(cpu, pool) || skip-- > 0)
		cpu++;
	return cpu;
}

void placement_cpus(const struct settings *settings, const cpu_set_t *pool,
		    unsigned int guest, unsigned int vcpu, cpu_set_t *cpus)
{
	unsigned int other;

	if (settings->placement == PLACEMENT_SHARED) {
		*cpus = *pool;
		return;
	}
	CPU_ZERO(cpus);
	for (other = 0; other < settings->vcpus; other++) {
		int cpu = dealt_cpu(pool, guest * settings->vcpus + other);

		if (other == vcpu || settings->placement == PLACEMENT_PER_GUEST)
			CPU_SET(cpu, cpus);
	}
}

void placement_used(const struct settings *settings, unsigned int guests,
		    cpu_set_t *used)
{
	u64 turn, vcpus = (u64)guests * settings->vcpus;
	cpu_set_t pool;

	placement_pool(settings, &pool);
	*used = pool;
	if (settings->placement == PLACEMENT_SHARED)
		return;
	for (turn = vcpus; turn < (u64)CPU_COUNT(&pool); turn++)
		CPU_CLR(dealt_cpu(&pool, turn), used);
}

bool placement_check(const struct settings *settings, unsigned int guests,
		     GError **error)
{
	g_autoptr(GError) cause = NULL;
	cpu_set_t pool, cpus;
	unsigned int guest;

	placement_pool(settings, &pool);
	if (cpus_check_balanced(&pool, NULL))
		return true;
	/* After that many guests, the deal comes round again. */
	guests = MIN(guests, (unsigned int)CPU_COUNT(&pool));
	/* A guest's vCPUs have one CPU each, or else all have the same ones. */
	for (guest = 0; guest < guests; guest++) {
		placement_cpus(settings, &pool, guest, 0, &cpus);
		if (!cpus_check_balanced(&cpus, &cause))
			return lab_fail(
				error,
				"%s: set placement = pinned, or leave it out of host_cpus",
				cause->message);
	}
	return true;
}
