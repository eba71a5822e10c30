/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's threads and pairs, whole if they fit a terminal, and else in summary. */
#ifndef OUTPUT_TABLES_H
#define OUTPUT_TABLES_H

#include <kchase/result.h>

void threads_print(const struct kchase_job_result *job, double elapsed_ns);
void pairs_print(const struct kchase_job_result *job);

/* From the pairs, since the threads' own time includes waiting for a partner. */
double pairs_round_trip_ns(const struct kchase_table *pairs);

#endif /* OUTPUT_TABLES_H */
