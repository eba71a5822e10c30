// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <kchase/list.h>

#include "run/host/cpus.h"
#include "run/host/sysfs.h"
#include "run/host/traits.h"
#include "util/error.h"

/*
 * The kernel refuses a mask that is too small for all its possible CPUs, even if
 * few are there. Its limit is 8192.
 */
struct whole_mask {
	cpu_set_t part[8192 / CPU_SETSIZE];
};

static struct whole_mask own_mask(void)
{
	struct whole_mask mask = {};

	sched_getaffinity(0, sizeof(mask), mask.part);
	return mask;
}

void cpus_available(cpu_set_t *cpus)
{
	*cpus = own_mask().part[0];
}

bool cpus_read(const char *path, cpu_set_t *cpus)
{
	g_autofree char *text = sysfs_read(path);
	struct kchase_cpus list;
	unsigned int i;

	CPU_ZERO(cpus);
	if (!text || kchase_parse_cpus(text, &list))
		return false;
	for (i = 0; i < list.count; i++)
		CPU_SET(list.cpu[i], cpus);
	return true;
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
	const struct whole_mask own = own_mask();
	cpu_set_t granted;
	int cpu;

	/*
	 * Isolated CPUs are outside our mask and still there for the asking,
	 * so ask. The kernel drops in silence those that it will not give.
	 */
	CPU_ZERO(&granted);
	if (!sched_setaffinity(0, sizeof(*cpus), cpus))
		cpus_available(&granted);
	sched_setaffinity(0, sizeof(own), own.part);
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
	cpu_set_t isolated;
	int cpu;

	if (CPU_COUNT(cpus) < 2 ||
	    !cpus_read("/sys/devices/system/cpu/isolated", &isolated))
		return true;
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &isolated) && CPU_ISSET(cpu, cpus))
			return lab_fail(
				error,
				"host CPU %d is isolated, so the scheduler would not spread vCPUs over it and the others",
				cpu);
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
