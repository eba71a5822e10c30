/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ran when, from the start of the window for as long as there is room. */
#ifndef TRACE_SPANS_H
#define TRACE_SPANS_H

#include "run/trace/gap.h"
#include "run/trace/labels.h"
#include "util/json.h"

enum track {
	TRACK_CPU,
	TRACK_VCPU,
	TRACK_GAP
};

/* For TRACK_CPU, @cpu is the host's; for the others it is @guest's. */
struct span {
	u64 start_ns;
	u64 end_ns;
	enum track track;
	u16 label;
	u32 guest;
	u32 cpu;
	u32 job;
	u32 thread;
	enum gap_lock lock;
};

/* Only what lies between @start_ns and @end_ns is kept. Both start as U64_MAX. */
struct spans {
	GArray *all;
	u64 start_ns;
	u64 end_ns;
	bool cut;
};

void spans_init(struct spans *spans);
void spans_clear(struct spans *spans);

/* For most of a long trace there is no room, and no span is worth making. */
static inline bool spans_want(const struct spans *spans, u64 start_ns,
			      u64 end_ns)
{
	return start_ns < spans->end_ns && end_ns > spans->start_ns;
}

void spans_add(struct spans *spans, struct span span);

/* Writes REPEAT_SPANS in @dir, and describes it in @trace. */
bool spans_save(const struct spans *spans, const struct labels *labels,
		const char *dir, struct trace_record *trace, GError **error);

#endif /* TRACE_SPANS_H */
