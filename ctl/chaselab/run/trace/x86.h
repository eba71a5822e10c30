/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that tracing knows of the architecture. It works on no other. */
#ifndef TRACE_X86_H
#define TRACE_X86_H

#include "run/trace/events.h"
#include "run/trace/labels.h"

/* The TSC, or 0 if this is no x86. */
u64 x86_cycles(void);

/* What a vCPU does in the host after a HOST_EXIT. */
u16 x86_exit_label(struct labels *labels, const struct host_event *exit);

#endif /* TRACE_X86_H */
