/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts one thread's work into the intervals of the window. Only that thread
 * writes to its meter, until it has passed the window's end; from then on only
 * the coordinator does. Nothing here takes a lock, so a vCPU that loses its host
 * CPU holds up no other.
 */
#ifndef KMOD_METER_H
#define KMOD_METER_H

#include <kchase/hist.h>

#include "clock.h"

/**
 * struct kchase_window - the grid that all threads share
 * @clock: what its times are read from
 * @start_ns: the end of the warm-up
 * @end_ns: U64_MAX for none; a stop lowers it while the threads run
 * @interval_ns: the length of a row
 * @nr_rows: the size of each meter's ring
 * @row_limit: rows from this number on would overwrite some still in use
 */
struct kchase_window {
	struct kchase_clock clock;
	u64 start_ns;
	u64 end_ns;
	u64 interval_ns;
	u64 nr_rows;
	u64 row_limit;
};

struct kchase_row {
	u64 ops;
	u64 batches;
	u64 max_gap_ns;
	u64 steal_ns;
};

/**
 * struct kchase_meter - one thread's record
 * @rows: a ring; interval N is at N % nr_rows
 * @closed: rows complete so far, published with release order
 * @row: the open interval
 * @measuring: the warm-up is over
 * @edge_ns: where the open interval, or the warm-up, ends
 * @credit_ns: when the last batch ended, or the window's start if later
 * @seen_ns: when @steal_seen_ns was read
 * @steal_seen_ns: the CPU's steal time since boot
 * @steal_used_ns: how much of that lies before the open interval
 * @batch_ps: for each batch in the window, its time per operation
 */
struct kchase_meter {
	struct kchase_row *rows;
	u64 closed;
	struct kchase_row row;
	bool measuring;
	u64 edge_ns;
	u64 credit_ns;
	u64 seen_ns;
	u64 steal_seen_ns;
	u64 steal_used_ns;
	struct kchase_hist *batch_ps;
};

/**
 * kchase_window_clip() - the part of a span that lies in the window
 * @window: the window
 * @from_ns: the span's start
 * @to_ns: its end
 * @ns: the length of that part
 *
 * Return: false if the span lies wholly outside.
 */
static __always_inline bool
kchase_window_clip(const struct kchase_window *window, u64 from_ns, u64 to_ns,
		   u64 *ns)
{
	u64 end_ns = READ_ONCE(window->end_ns);

	*ns = kchase_span(max(from_ns, window->start_ns), min(to_ns, end_ns));
	return to_ns >= window->start_ns && from_ns < end_ns &&
	       window->start_ns < end_ns;
}

/* Call it once the window's start is known. */
void kchase_meter_begin(struct kchase_meter *meter,
			const struct kchase_window *window, unsigned int cpu);

/* Notes the steal time of @cpu as of @now_ns, for the rows closed next. */
void kchase_meter_observe(struct kchase_meter *meter, unsigned int cpu,
			  u64 now_ns);

/*
 * Closes every whole interval that ends by @until_ns. Returns false if the ring
 * filled first: call it again once rows have been collected.
 */
bool kchase_meter_advance(struct kchase_meter *meter,
			  const struct kchase_window *window, u64 until_ns);

/* Closes the open interval short, at @end_ns. The ring must have room. */
void kchase_meter_cut(struct kchase_meter *meter,
		      const struct kchase_window *window, u64 end_ns);

/* Credits a batch of @ops that ran from @from_ns to the open interval. */
void kchase_meter_credit(struct kchase_meter *meter,
			 const struct kchase_window *window, u64 ops,
			 u64 from_ns, u64 now_ns);

/* The earliest end of the window that covers all this meter has recorded. */
u64 kchase_meter_reach_ns(const struct kchase_meter *meter,
			  const struct kchase_window *window);

#endif /* KMOD_METER_H */
