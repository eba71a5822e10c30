/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nested host's spare CPU, which keeps guests off its CPU 0.
 *
 * Whenever any emulated CPU loads x87 state, as at a switch of tasks, QEMU's
 * cpu_clear_ignne() rewrites CPU 0's flags without a lock. Those flags also say
 * whether nested paging is on. If CPU 0 enters or leaves a guest just then, the
 * guest triple-faults, or the host panics with "corrupted stack end".
 */
#ifndef NESTED_SPARE_H
#define NESTED_SPARE_H

#include <glib.h>
#include <sched.h>

/* How many to add to a host that is to have @cpus for its guests: 0 or 1. */
unsigned int spare_wanted(unsigned int cpus);

/* Adds the words that make the rest of @argv run on those @cpus. */
void spare_avoid(GPtrArray *argv, unsigned int cpus);

/* The CPUs that are online here, less any spare. */
unsigned int spare_others(void);

/* Turns a user's CPU numbers, which do not count a spare, into the kernel's. */
void spare_skip(const cpu_set_t *given, cpu_set_t *cpus);

#endif /* NESTED_SPARE_H */
