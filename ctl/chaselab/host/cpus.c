// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <kchase/list.h>

#include "host/cpus.h"
#include "host/sysfs.h"
#include "host/traits.h"
#include "util/error.h"

void cpus_available(cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	sched_getaffinity(0, sizeof(*cpus), cpus);
}

unsigned int cpus_online(void)
{
	return MAX(sysconf(_SC_NPROCESSORS_ONLN) - host_traits()->spare_cpus,
		   1);
}

void cpus_skip_spare(const cpu_set_t *given, cpu_set_t *cpus)
{
	unsigned int spare = host_traits()->spare_cpus, cpu;

	CPU_ZERO(cpus);
	for (cpu = spare; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu - spare, given))
			CPU_SET(cpu, cpus);
}

bool cpus_check(const cpu_set_t *cpus, GError **error)
{
	cpu_set_t own, granted;
	int cpu;

	/*
	 * Isolated CPUs are outside our mask and still there for the asking,
	 * so ask. The kernel drops in silence those that it will not give.
	 */
	cpus_available(&own);
	CPU_ZERO(&granted);
	if (!sched_setaffinity(0, sizeof(*cpus), cpus))
		cpus_available(&granted);
	sched_setaffinity(0, sizeof(own), &own);
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus) && !CPU_ISSET(cpu, &granted))
			return lab_fail(
				error,
				"host CPU %d is missing, offline or not ours to use",
				cpu);
	return true;
}

bool cpus_check_balanced(const cpu_set_t *cpus, GError **error)
{
	g_autofree char *text = NULL;
	struct kchase_cpus isolated;
	unsigned int i;

	if (CPU_COUNT(cpus) < 2)
		return true;
	text = sysfs_read("/sys/devices/system/cpu/isolated");
	if (!text || kchase_parse_cpus(text, &isolated))
		return true;
	for (i = 0; i < isolated.count; i++)
		if (CPU_ISSET(isolated.cpu[i], cpus))
			return lab_fail(
				error,
				"host CPU %u is isolated, so the scheduler would not spread vCPUs over it and the others",
				isolated.cpu[i]);
	return true;
}

bool cpus_parse_option(const char *text, cpu_set_t *cpus, GError **error)
{
	struct kchase_cpus list;
	unsigned int i;

	if (kchase_parse_cpus(text, &list) || !list.count)
		return lab_usage(
			error, "--host-cpus is '%s', not a list such as 0-3,8",
			text);
	CPU_ZERO(cpus);
	for (i = 0; i < list.count; i++) {
		if (list.cpu[i] >= CPU_SETSIZE)
			return lab_usage(error, "--host-cpus stops at %d",
					 CPU_SETSIZE - 1);
		CPU_SET(list.cpu[i], cpus);
	}
	return cpus_check(cpus, error) && cpus_check_balanced(cpus, error);
}
