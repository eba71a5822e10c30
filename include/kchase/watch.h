/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells a clock's time from the CPU's counter, which is cheaper to read.
 *
 * The counter is trusted for only a few microseconds after each reading of the
 * clock. A pause or a migration moves it further than that, or backwards, so such
 * a time always comes from the clock itself. Its rate is measured all along.
 */
#ifndef KCHASE_WATCH_H
#define KCHASE_WATCH_H

#include <kchase/base.h>

#define KCHASE_WATCH_SHIFT 32

/**
 * struct kchase_watch - one thread's; zero but for @trusted_ns at first
 * @set_ns: the last reading of the clock
 * @set_cycles: the counter just before that
 * @trusted_cycles: how far the counter may go from there; 0 while @rate is in doubt
 * @rate: nanoseconds for each cycle, shifted
 * @trusted_ns: the same limit as a time; at most a millisecond
 * @lap_ns: since when the rate is being measured anew
 * @lap_cycles: the counter then
 */
struct kchase_watch {
	u64 set_ns;
	u64 set_cycles;
	u64 trusted_cycles;
	u64 rate;
	u64 trusted_ns;
	u64 lap_ns;
	u64 lap_cycles;
};

/* Returns false if the clock must be read, and the watch set. */
static __always_inline bool kchase_watch_tell(const struct kchase_watch *watch,
					      u64 cycles, u64 *now_ns)
{
	u64 since = cycles - watch->set_cycles;

	*now_ns = watch->set_ns + (since * watch->rate >> KCHASE_WATCH_SHIFT);
	return since < watch->trusted_cycles;
}

/* Read @cycles first: a delay between the two then shows at the next reading. */
void kchase_watch_set(struct kchase_watch *watch, u64 cycles, u64 now_ns);

#endif /* KCHASE_WATCH_H */
