/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Results for people to read. */
#ifndef CHASECTL_OUTPUT_TERMINAL_H
#define CHASECTL_OUTPUT_TERMINAL_H

#include <kchase/result.h>

/* One line: the state, and how far the run has got. */
void terminal_print_status(u64 run_id, const struct kchase_status *status);

/* Two lines: where the figures come from. */
void terminal_print_environment(const struct kchase_environment *environment);

void terminal_print_result(const struct kchase_result *result);

/* Prints a bar that is @fraction of @width columns; never none for some. */
void terminal_print_bar(double fraction, int width);

#endif /* CHASECTL_OUTPUT_TERMINAL_H */
