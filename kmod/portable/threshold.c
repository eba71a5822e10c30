// SPDX-License-Identifier: GPL-2.0-or-later
/* The default of preempt_threshold. */
#include <kchase/machine.h>

/* As in osnoise. A shorter delay can be an interrupt, or a miss to a far node. */
#define SHORTEST_NS (5ULL * NSEC_PER_USEC)

/* A gap must stand out from this many readings of the clock. */
#define READINGS 10

/* What a line may take to come from another CPU, with others under way. */
#define LINE_NS 100

/* Waking an idle CPU may take this long with no delay at all. */
#define WAKING_NS (100ULL * NSEC_PER_USEC)

/* Unless they queue on lines of their own, all waiters take part in a handoff. */
static u64 lock_ns(const struct kchase_settings *job,
		   const struct kchase_environment *environment)
{
	u64 kind = KNOB(job, KIND), lines = KNOB(job, LINES);

	if (kind == KCHASE_LOCK_MUTEX || kind == KCHASE_LOCK_RWSEM)
		return WAKING_NS;
	if ((kind != KCHASE_LOCK_IRQSAVE && kind != KCHASE_LOCK_SPIN) ||
	    kchase_spinlock_is_unfair(environment))
		lines += KNOB(job, THREADS);
	return lines * LINE_NS;
}

static u64 work_ns(const struct kchase_settings *job,
		   const struct kchase_environment *environment)
{
	switch (kchase_workload_of(job)) {
	case KCHASE_LOCK:
		return lock_ns(job, environment);
	case KCHASE_IPI:
	case KCHASE_MMAP:
	case KCHASE_WAKE:
		return WAKING_NS;
	default:
		return 0;
	}
}

/* The steps are wide, so that the noise in a clock's cost seldom decides one. */
u64 kchase_least_delay_ns(const struct kchase_settings *job,
			  const struct kchase_environment *environment)
{
	u64 clock_ns = kchase_max(environment->clock_cost_ns,
				  environment->clock_resolution_ns);
	u64 least = kchase_max(READINGS * clock_ns, work_ns(job, environment));
	u64 ns = SHORTEST_NS;

	while (ns < least)
		ns *= ns == SHORTEST_NS ? 4 : 5;
	return ns;
}
