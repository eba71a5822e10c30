/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Cuts one thread's work into the intervals of the window. Only that thread
 * writes to its meter, until it has passed the window's end; from then on only
 * the coordinator does. Nothing here takes a lock, so a vCPU that loses its host
 * CPU holds up no other.
 */
#ifndef KCHASE_METER_H
#define KCHASE_METER_H

#include <kchase/hist.h>

/**
 * struct kchase_clock - a clock and what it is like
 * @raw: sched_clock(), which may disagree across CPUs, and not CLOCK_MONOTONIC
 * @resolution_ns: the smallest step seen; KCHASE_NONE if too coarse to use
 * @cost_ns: of one reading
 */
struct kchase_clock {
	bool raw;
	u64 resolution_ns;
	u64 cost_ns;
};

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

/**
 * struct kchase_row - one thread's interval
 * @ops: that ended in it
 * @batches: likewise
 * @excess: steps of @ops that took time from other intervals
 * @max_gap_ns: the longest time without progress that touches it
 * @steal_ns: of the thread's CPU
 */
struct kchase_row {
	u64 ops;
	u64 batches : 62;
	u64 excess : 2;
	u64 max_gap_ns;
	u64 steal_ns;
};

/**
 * struct kchase_meter - one thread's record
 * @rows: a ring; interval N is at N % nr_rows
 * @closed: rows complete so far, published with release order
 * @row: the open interval
 * @measuring: the warm-up is over
 * @step_ops: operations that are done together, and cannot be parted
 * @edge_ns: where the open interval, or the warm-up, ends
 * @alive_ns: the last sign of progress, or the window's start if later
 * @done_ns: when the last step that is accounted for ended
 * @row_from_ns: when the first step of the open interval began
 * @first: the step that crossed the window's start, held back until its end
 * @early_ns: how long before the window that step began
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
	u32 step_ops;
	u64 edge_ns;
	u64 alive_ns;
	u64 done_ns;
	u64 row_from_ns;
	struct kchase_row first;
	u64 early_ns;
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

	*ns = kchase_span(kchase_max(from_ns, window->start_ns),
			  kchase_min(to_ns, end_ns));
	return to_ns >= window->start_ns && from_ns < end_ns &&
	       window->start_ns < end_ns;
}

/* The thread starts at @now_ns. @steal_ns is its CPU's as the run was released. */
void kchase_meter_begin(struct kchase_meter *meter,
			const struct kchase_window *window, u32 step_ops,
			u64 now_ns, u64 steal_ns);

/* Notes the CPU's @steal_ns as of @now_ns, for the rows closed next. */
static inline void kchase_meter_observe(struct kchase_meter *meter, u64 now_ns,
					u64 steal_ns)
{
	meter->seen_ns = now_ns;
	meter->steal_seen_ns = steal_ns;
}

/*
 * Closes every whole interval that ends by @until_ns. Returns false if the ring
 * filled first: call it again once rows have been collected.
 */
bool kchase_meter_advance(struct kchase_meter *meter,
			  const struct kchase_window *window, u64 until_ns);

/* Closes the open interval short, at @end_ns. The ring must have room. */
void kchase_meter_cut(struct kchase_meter *meter,
		      const struct kchase_window *window, u64 end_ns);

/* Ends the current gap at @now_ns, which lies in the open interval. */
void kchase_meter_alive(struct kchase_meter *meter, u64 now_ns);

/* The time up to @until_ns was a planned sleep, and is no gap. */
static inline void kchase_meter_rest(struct kchase_meter *meter, u64 until_ns)
{
	meter->alive_ns = kchase_max(meter->alive_ns, until_ns);
}

/*
 * Takes out of @work, which ended at @now_ns, what belongs to the warm-up or to
 * the open interval. Call it before the meter advances to @now_ns.
 */
void kchase_meter_split(struct kchase_meter *meter,
			const struct kchase_window *window,
			struct kchase_row *work, u64 now_ns);

/* Credits @work, which ended at @now_ns, to the open interval. */
void kchase_meter_credit(struct kchase_meter *meter,
			 const struct kchase_row *work, u64 now_ns);

/* Call it once past the window's end, before the meter advances to there. */
void kchase_meter_finish(struct kchase_meter *meter,
			 const struct kchase_window *window);

/* The earliest end of the window that covers all this meter has recorded. */
u64 kchase_meter_reach_ns(const struct kchase_meter *meter,
			  const struct kchase_window *window);

#endif /* KCHASE_METER_H */
