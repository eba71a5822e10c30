// SPDX-License-Identifier: GPL-2.0-or-later
/* The host's CPUs, under a kernel that allows for very many. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#include "run/host/cpus.h"

/* As a kernel with 4096 possible CPUs has it. */
int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
	errno = EINVAL;
	if (cpusetsize < 4096 / 8 ||
	    syscall(SYS_sched_getaffinity, pid, cpusetsize, cpuset) < 0)
		return -1;
	return 0;
}

static void many_possible_cpus_leave_a_pool(void **state G_GNUC_UNUSED)
{
	cpu_set_t cpus;

	cpus_available(&cpus);
	assert_true(CPU_ISSET(sched_getcpu(), &cpus));
	assert_true(cpus_check(&cpus, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_possible_cpus_leave_a_pool),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
