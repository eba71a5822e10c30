/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A time in which a guest's thread stood still, as the module tells of it. */
#ifndef TRACE_GAP_H
#define TRACE_GAP_H

#include <kchase/base.h>

/* No gap is longer, so sums of them cannot overflow. */
#define GAP_MAX_NS (1ULL << 52)

enum gap_lock {
	GAP_UNTIMED, /* the job cannot tell */
	GAP_NO_LOCK,
	GAP_HOLDER,
	GAP_NEXT, /* the lock stood free for it */
	GAP_BEHIND, /* it waited behind others */
	GAP_WAITER, /* one of those two */
};

/**
 * struct gap - see "Gaps" in Documentation/interfaces.md
 * @guest: its place in the fleet
 * @vcpu: the thread's CPU
 * @job: the thread's job
 * @thread: the thread
 * @lock: what that had to do with a lock
 * @start_ns: on the guest's clock
 * @length_ns: the time lost
 * @span_ns: the time within which it lay; at least @length_ns
 * @wait_ns: the whole of a waiter's wait; at least @span_ns
 * @threshold_ns: the module tells of no shorter delay
 * @end_cycles: the guest's TSC at its end, or 0
 */
struct gap {
	u32 guest;
	u32 vcpu;
	u32 job;
	u32 thread;
	enum gap_lock lock;
	u64 start_ns;
	u64 length_ns;
	u64 span_ns;
	u64 wait_ns;
	u64 threshold_ns;
	u64 end_cycles;
};

static inline const char *gap_lock_name(enum gap_lock lock)
{
	return lock == GAP_UNTIMED ? NULL :
	       lock == GAP_NO_LOCK ? "none" :
	       lock == GAP_HOLDER  ? "holder" :
				     "waiter";
}

#endif /* TRACE_GAP_H */
