// SPDX-License-Identifier: GPL-2.0
/*
 * Which slow path do the kernel's spinlocks take? It exports no answer, and its
 * rules differ by version and hypervisor. So this waits for a private lock,
 * and a timer looks at the mark that the waiter leaves in the lock's word.
 */
#include <linux/hrtimer.h>
#include <linux/spinlock.h>

#include "compat.h"
#include "environment.h"

#if defined(CONFIG_X86) && defined(CONFIG_SMP)

/* The pauses double, so that even a slow emulator gets to run the waiter. */
#define FIRST_PAUSE_NS (100 * NSEC_PER_USEC)
#define LAST_PAUSE_NS  (10 * NSEC_PER_MSEC)

struct probe {
	struct hrtimer timer;
	arch_spinlock_t lock;
	u64 pause_ns;
	u32 word;
};

static enum hrtimer_restart look(struct hrtimer *timer)
{
	struct probe *probe = container_of(timer, struct probe, timer);

	probe->word = atomic_read(&probe->lock.val);
	if (probe->word == _Q_LOCKED_VAL && probe->pause_ns < LAST_PAUSE_NS) {
		probe->pause_ns *= 2;
		hrtimer_forward_now(timer, ns_to_ktime(probe->pause_ns));
		return HRTIMER_RESTART;
	}
	arch_spin_unlock(&probe->lock);
	return HRTIMER_NORESTART;
}

const char *kchase_find_lock_mode(void)
{
	static struct probe probe = { .lock = __ARCH_SPIN_LOCK_UNLOCKED,
				      .pause_ns = FIRST_PAUSE_NS };

	hrtimer_setup(&probe.timer, look, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	preempt_disable();
	arch_spin_lock(&probe.lock);
	hrtimer_start(&probe.timer, ns_to_ktime(probe.pause_ns),
		      HRTIMER_MODE_REL_PINNED_HARD);
	arch_spin_lock(&probe.lock);
	arch_spin_unlock(&probe.lock);
	preempt_enable();
	hrtimer_cancel(&probe.timer);

	/* A pv waiter queues at once, and the first native one is only pending. */
	if (probe.word & _Q_TAIL_MASK)
		return "pv";
	return probe.word & _Q_PENDING_MASK ? "native" : KCHASE_UNFAIR_MODE;
}

#else

const char *kchase_find_lock_mode(void)
{
	return IS_ENABLED(CONFIG_ARM64) ? "native" : "";
}

#endif
