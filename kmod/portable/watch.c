// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/math.h>
#include <kchase/watch.h>

#define LAP_NS NSEC_PER_MSEC

/* Two laps in a row must agree to one part in this many. */
#define AGREEMENT 128

/* A slower counter would tell the time more coarsely than the clock. */
#define SLOWEST_RATE (4ULL << KCHASE_WATCH_SHIFT)

static void end_lap(struct kchase_watch *watch, u64 cycles, u64 now_ns)
{
	u64 rate = kchase_muldiv(now_ns - watch->lap_ns,
				 1ULL << KCHASE_WATCH_SHIFT,
				 cycles - watch->lap_cycles);
	u64 apart =
		kchase_span(rate, watch->rate) + kchase_span(watch->rate, rate);

	watch->trusted_cycles = 0;
	if (rate && rate <= SLOWEST_RATE && apart <= rate / AGREEMENT)
		watch->trusted_cycles =
			(watch->trusted_ns << KCHASE_WATCH_SHIFT) / rate;
	watch->rate = rate;
	watch->lap_ns = now_ns;
	watch->lap_cycles = cycles;
}

void kchase_watch_set(struct kchase_watch *watch, u64 cycles, u64 now_ns)
{
	u64 told_ns;

	/* A counter that has jumped may have landed on a host with another rate. */
	kchase_watch_tell(watch, cycles, &told_ns);
	if (kchase_span(told_ns, now_ns) + kchase_span(now_ns, told_ns) >
	    LAP_NS)
		watch->trusted_cycles = 0;
	if (now_ns >= watch->lap_ns + LAP_NS)
		end_lap(watch, cycles, now_ns);
	watch->set_ns = now_ns;
	watch->set_cycles = cycles;
}
