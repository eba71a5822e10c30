/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Results as CSV. What was not measured is an empty cell. */
#ifndef CHASECTL_OUTPUT_CSV_H
#define CHASECTL_OUTPUT_CSV_H

#include <kchase/result.h>

/* These print a cell for each field of @record, each after a comma. */
void csv_print_names(const struct kchase_record *record);
void csv_print_values(const struct kchase_record *record, const void *data);

/* Prints @text as one cell. */
void csv_print_cell(const char *text);

/* The header for a row a job, and such a row. Both end the line. */
void csv_print_job_names(void);
void csv_print_job(const struct kchase_result *result, u32 job);

#endif /* CHASECTL_OUTPUT_CSV_H */
