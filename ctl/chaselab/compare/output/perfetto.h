/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A traced repeat in the JSON trace format, which Perfetto opens. */
#ifndef OUTPUT_PERFETTO_H
#define OUTPUT_PERFETTO_H

#include "results/reader.h"

/* How every such file starts. */
#define PERFETTO_START "{\"traceEvents\":["

/* @title names the repeat, and says how it ran. */
bool perfetto_render(GString *out, const struct repeat *repeat,
		     const char *title, GError **error);

#endif /* OUTPUT_PERFETTO_H */
