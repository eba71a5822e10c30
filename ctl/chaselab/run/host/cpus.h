/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's CPUs. */
#ifndef HOST_CPUS_H
#define HOST_CPUS_H

#include <glib.h>
#include <sched.h>
#include <stdbool.h>

/* Those of the first 1024 that chaselab may use, and so its guests by default. */
void cpus_available(cpu_set_t *cpus);

/* Reads a list of CPUs from sysfs. */
bool cpus_read(const char *path, cpu_set_t *cpus);

/* How many are online, less any spare. */
unsigned int cpus_online(void);

/* Turns a user's CPU numbers, which do not count a spare, into the kernel's. */
void cpus_skip_spare(const cpu_set_t *given, cpu_set_t *cpus);

/* Fails, naming the CPU, if one of @cpus cannot be had. */
bool cpus_check(const cpu_set_t *cpus, GError **error);

/* Fails if @cpus are several, and isolcpus keeps the balancer from one. */
bool cpus_check_balanced(const cpu_set_t *cpus, GError **error);

/* Reads and checks the list of --host-cpus. A mistake is a usage error. */
bool cpus_parse_option(const char *text, cpu_set_t *cpus, GError **error);

#endif /* HOST_CPUS_H */
