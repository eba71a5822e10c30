/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that the module would be sure to refuse in a guest of that size. */
#ifndef RUN_JOB_FIT_H
#define RUN_JOB_FIT_H

#include "experiment/settings.h"

/* @settings have a job. One that passes may yet be refused by the guest. */
bool job_check_fit(const struct settings *settings, GError **error);

#endif /* RUN_JOB_FIT_H */
