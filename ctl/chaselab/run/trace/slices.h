/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lost time by cause, in slices that grow wider as the run goes on. */
#ifndef TRACE_SLICES_H
#define TRACE_SLICES_H

#include "results/trace.h"
#include "util/json.h"

struct slices {
	u64 start_ns;
	u64 width_ns;
	u64 count;
	u64 lost_ns[CAUSES][TRACE_MAX_SLICES];
};

void slices_init(struct slices *slices, u64 start_ns);

/* Spreads @ns evenly from @from_ns to @to_ns. */
void slices_add(struct slices *slices, enum cause cause, u64 from_ns, u64 to_ns,
		u64 ns);

void slices_describe(const struct slices *slices, struct trace_record *trace);

#endif /* TRACE_SLICES_H */
