// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "nested/nested.h"
#include "nested/spare.h"
#include "util/argv.h"

#define SPARE_VARIABLE "CHASELAB_SPARE_CPU"

/* QEMU emulates no more. */
#define MAX_CPUS 255

unsigned int spare_wanted(unsigned int cpus)
{
	/* A single CPU has no other to race with. */
	return cpus > 1 && cpus < MAX_CPUS;
}

void spare_avoid(GPtrArray *argv, unsigned int cpus)
{
	if (!spare_wanted(cpus))
		return;
	argv_add(argv, "env");
	argv_add(argv, "%s=1", SPARE_VARIABLE);
	argv_extend(argv, ARGV("taskset", "-c"));
	argv_add(argv, "1-%u", cpus);
}

static unsigned int spare_here(void)
{
	return nested_inside() && g_getenv(SPARE_VARIABLE);
}

unsigned int spare_others(void)
{
	return MAX(sysconf(_SC_NPROCESSORS_ONLN) - spare_here(), 1);
}

void spare_skip(const cpu_set_t *given, cpu_set_t *cpus)
{
	unsigned int spare = spare_here(), cpu;

	CPU_ZERO(cpus);
	for (cpu = spare; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu - spare, given))
			CPU_SET(cpu, cpus);
}
