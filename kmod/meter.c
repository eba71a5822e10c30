// SPDX-License-Identifier: GPL-2.0
#include "environment.h"
#include "meter.h"

void kchase_meter_begin(struct kchase_meter *meter,
			const struct kchase_window *window, unsigned int cpu)
{
	meter->edge_ns = window->start_ns;
	meter->credit_ns = window->start_ns;
	meter->steal_used_ns = kchase_steal_ns(cpu);
}

void kchase_meter_observe(struct kchase_meter *meter, unsigned int cpu,
			  u64 now_ns)
{
	meter->seen_ns = now_ns;
	meter->steal_seen_ns = kchase_steal_ns(cpu);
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
	       min(pending_ns, kchase_span(edge_ns, meter->seen_ns));
}

void kchase_meter_cut(struct kchase_meter *meter,
		      const struct kchase_window *window, u64 end_ns)
{
	u64 length_ns = end_ns - (meter->edge_ns - window->interval_ns);
	struct kchase_row *row = &meter->row;

	row->max_gap_ns =
		max(row->max_gap_ns, kchase_span(meter->credit_ns, end_ns));
	row->steal_ns = min(steal_before(meter, end_ns), length_ns);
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

void kchase_meter_credit(struct kchase_meter *meter,
			 const struct kchase_window *window, u64 ops,
			 u64 from_ns, u64 now_ns)
{
	struct kchase_row *row = &meter->row;

	row->ops += ops;
	row->batches++;
	row->max_gap_ns =
		max(row->max_gap_ns, kchase_span(meter->credit_ns, now_ns));
	meter->credit_ns = max(meter->credit_ns, now_ns);
	if (from_ns >= window->start_ns)
		kchase_hist_add(meter->batch_ps, kchase_span(from_ns, now_ns) *
							 KCHASE_PS_PER_NS /
							 ops);
}

u64 kchase_meter_reach_ns(const struct kchase_meter *meter,
			  const struct kchase_window *window)
{
	if (meter->row.ops)
		return meter->credit_ns + 1;
	return window->start_ns + meter->closed * window->interval_ns;
}
