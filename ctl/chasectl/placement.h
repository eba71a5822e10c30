/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job where taskset, numactl or a cpuset have placed this process. */
#ifndef CHASECTL_PLACEMENT_H
#define CHASECTL_PLACEMENT_H

#include <kchase/knob.h>

/* Sets the knob cpus of @job, and nodes unless that was given or is free. */
int placement_inherit(struct kchase_settings *job, struct kchase_error *error);

#endif /* CHASECTL_PLACEMENT_H */
