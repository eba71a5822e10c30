// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/math.h>
#include <kchase/meter.h>

void kchase_meter_begin(struct kchase_meter *meter,
			const struct kchase_window *window, u32 step_ops,
			u64 now_ns, u64 steal_ns)
{
	meter->step_ops = step_ops;
	meter->edge_ns = window->start_ns;
	meter->alive_ns = window->start_ns;
	meter->row_from_ns = window->start_ns;
	meter->done_ns = now_ns;
	meter->steal_used_ns = steal_ns;
}

/*
 * Steal time shows only once the vCPU runs again, as one lump. A thread that is
 * late for an edge was most likely stolen from until just now, so the time
 * since the edge is explained first, and the rest came before it.
 */
static u64 steal_before(const struct kchase_meter *meter, u64 edge_ns)
{
	u64 pending_ns = meter->steal_seen_ns - meter->steal_used_ns;

	return pending_ns -
	       kchase_min(pending_ns, kchase_span(edge_ns, meter->seen_ns));
}

void kchase_meter_cut(struct kchase_meter *meter,
		      const struct kchase_window *window, u64 end_ns)
{
	u64 length_ns = end_ns - (meter->edge_ns - window->interval_ns);
	struct kchase_row *row = &meter->row;

	row->max_gap_ns = kchase_max(row->max_gap_ns,
				     kchase_span(meter->alive_ns, end_ns));
	if (row->ops &&
	    kchase_span(meter->row_from_ns, meter->done_ns) > length_ns)
		row->excess++;
	meter->row_from_ns = meter->done_ns;
	row->steal_ns = kchase_min(steal_before(meter, end_ns), length_ns);
	meter->steal_used_ns += row->steal_ns;
	meter->rows[meter->closed % window->nr_rows] = *row;
	*row = (struct kchase_row){};
	/* Pairs with complete_rows(): the row is written before it counts. */
	smp_store_release(&meter->closed, meter->closed + 1);
}

static bool has_room(const struct kchase_meter *meter,
		     const struct kchase_window *window)
{
	/* Pairs with kchase_collect(), which frees the rows. */
	return meter->closed < smp_load_acquire(&window->row_limit);
}

bool kchase_meter_advance(struct kchase_meter *meter,
			  const struct kchase_window *window, u64 until_ns)
{
	while (meter->edge_ns <= until_ns) {
		if (!meter->measuring) {
			meter->steal_used_ns +=
				steal_before(meter, meter->edge_ns);
			meter->measuring = true;
		} else if (has_room(meter, window)) {
			kchase_meter_cut(meter, window, meter->edge_ns);
		} else {
			return false;
		}
		meter->edge_ns += window->interval_ns;
	}
	return true;
}

void kchase_meter_alive(struct kchase_meter *meter, u64 now_ns)
{
	struct kchase_row *row = &meter->row;

	row->max_gap_ns = kchase_max(row->max_gap_ns,
				     kchase_span(meter->alive_ns, now_ns));
	meter->alive_ns = kchase_max(meter->alive_ns, now_ns);
}

/*
 * Takes the operations that had ended by @edge_ns out of @work, as if its pace
 * had been even, and returns them. At least one step stays.
 */
static u64 take_before(struct kchase_meter *meter, struct kchase_row *work,
		       u64 edge_ns, u64 now_ns)
{
	u64 took_ns = kchase_span(meter->done_ns, now_ns) + 1;
	u64 all = work->ops / meter->step_ops;
	u64 steps = kchase_muldiv(all, kchase_span(meter->done_ns, edge_ns),
				  took_ns);

	meter->done_ns += kchase_muldiv(took_ns, steps, all);
	work->ops -= steps * meter->step_ops;
	return steps * meter->step_ops;
}

/* Counted at once, this step could give a rate that the knobs do not allow. */
static void hold_back_first(struct kchase_meter *meter, struct kchase_row *work,
			    u64 start_ns, u64 now_ns)
{
	u64 step_ns;

	take_before(meter, work, start_ns, now_ns);
	step_ns = kchase_span(meter->done_ns, now_ns) /
		  (work->ops / meter->step_ops);
	meter->early_ns = kchase_span(meter->done_ns, start_ns);
	meter->done_ns = kchase_max(meter->done_ns + step_ns, start_ns);
	meter->row_from_ns = meter->done_ns;
	meter->first.ops = meter->step_ops;
	work->ops -= meter->step_ops;
	if (!work->ops) {
		meter->first.batches = work->batches;
		work->batches = 0;
	}
}

void kchase_meter_split(struct kchase_meter *meter,
			const struct kchase_window *window,
			struct kchase_row *work, u64 now_ns)
{
	u64 edge_ns = kchase_min(meter->edge_ns, READ_ONCE(window->end_ns));

	if (now_ns < window->start_ns && !meter->measuring) {
		meter->done_ns = now_ns;
		return;
	}
	if (meter->done_ns < window->start_ns)
		hold_back_first(meter, work, window->start_ns,
				kchase_max(now_ns, window->start_ns));
	if (work->ops && meter->measuring && now_ns >= edge_ns)
		meter->row.ops += take_before(meter, work, edge_ns, now_ns);
}

void kchase_meter_credit(struct kchase_meter *meter,
			 const struct kchase_row *work, u64 now_ns)
{
	meter->row.ops += work->ops;
	meter->row.batches += work->batches;
	meter->done_ns = kchase_max(meter->done_ns, now_ns);
	kchase_meter_alive(meter, now_ns);
}

/*
 * The first step counts if the window's unused end is as long as the part of it
 * that came too early, unless that would hide a stall in the last interval.
 */
void kchase_meter_finish(struct kchase_meter *meter,
			 const struct kchase_window *window)
{
	u64 end_ns = READ_ONCE(window->end_ns);

	if (!meter->first.ops || !meter->measuring || meter->edge_ns < end_ns ||
	    meter->alive_ns < meter->edge_ns - window->interval_ns ||
	    kchase_span(meter->done_ns, end_ns) <= meter->early_ns)
		return;
	meter->row.ops += meter->first.ops;
	meter->row.batches += meter->first.batches;
	meter->row.excess++;
}

u64 kchase_meter_reach_ns(const struct kchase_meter *meter,
			  const struct kchase_window *window)
{
	if (meter->row.ops)
		return meter->alive_ns + 1;
	return window->start_ns + meter->closed * window->interval_ns;
}
