/* SPDX-License-Identifier: GPL-2.0 */
/* What a result must say about the machine that it came from. */
#ifndef KMOD_ENVIRONMENT_H
#define KMOD_ENVIRONMENT_H

#include "clock.h"

/* Finds what cannot change while the module is loaded. */
void kchase_environment_init(void);

/* Describes the machine as it is now, with @clock; all but the seed. */
void kchase_environment_get(struct kchase_environment *environment,
			    const struct kchase_clock *clock);

/* lock_mode.c: "pv", "native", KCHASE_UNFAIR_MODE, or "" if it is unknown. */
const char *kchase_find_lock_mode(void);

/* The time that the host has withheld from @cpu, as of its last tick. */
u64 kchase_steal_ns(unsigned int cpu);

/* Does kchase_steal_ns() keep up with @cpu while a thread spins there? */
bool kchase_steal_is_timely(unsigned int cpu);

/* The rate of get_cycles(), or 0 if it is not known. */
u32 kchase_cycles_khz(void);

#endif /* KMOD_ENVIRONMENT_H */
