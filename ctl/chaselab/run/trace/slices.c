// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/math.h>

#include "run/trace/slices.h"

void slices_init(struct slices *slices, u64 start_ns)
{
	memset(slices, 0, sizeof(*slices));
	slices->start_ns = start_ns;
	slices->width_ns = NSEC_PER_MSEC;
}

static void widen(struct slices *slices)
{
	for (size_t cause = 0; cause < CAUSES; cause++) {
		u64 *row = slices->lost_ns[cause];

		for (size_t i = 0; i < TRACE_MAX_SLICES; i++)
			row[i] = 2 * i < TRACE_MAX_SLICES ?
					 row[2 * i] + row[2 * i + 1] :
					 0;
	}
	slices->width_ns *= 2;
	slices->count = (slices->count + 1) / 2;
}

void slices_add(struct slices *slices, enum cause cause, u64 from_ns, u64 to_ns,
		u64 ns)
{
	u64 given_ns = 0, i;

	from_ns -= MIN(from_ns, slices->start_ns);
	to_ns = MAX(to_ns - MIN(to_ns, slices->start_ns), from_ns + 1);
	while ((to_ns - 1) / slices->width_ns >= TRACE_MAX_SLICES)
		widen(slices);
	for (i = from_ns / slices->width_ns; i * slices->width_ns < to_ns;
	     i++) {
		u64 edge_ns = MIN((i + 1) * slices->width_ns, to_ns);
		u64 due_ns =
			kchase_muldiv(ns, edge_ns - from_ns, to_ns - from_ns);

		slices->lost_ns[cause][i] += due_ns - given_ns;
		given_ns = due_ns;
	}
	slices->count = MAX(slices->count, i);
}

void slices_describe(const struct slices *slices, struct trace_record *trace)
{
	trace->slices_start_ns = slices->start_ns;
	trace->slice_ns = (double)slices->width_ns;
	for (size_t cause = 0; cause < CAUSES; cause++) {
		trace->slices[cause] =
			g_array_new(FALSE, FALSE, sizeof(double));
		for (size_t i = 0; i < slices->count; i++) {
			double ns = (double)slices->lost_ns[cause][i];

			g_array_append_val(trace->slices[cause], ns);
		}
	}
}
