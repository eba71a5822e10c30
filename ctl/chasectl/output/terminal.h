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

/* What a reader must know before quoting a result. */

/* Programs go by @code. @job is KCHASE_NONE if it is about the whole run. */
struct warning {
	const char *code;
	u64 job;
	char text[256];
};

typedef void warning_fn(const struct warning *warning, void *context);

void warnings_list(const struct kchase_result *result, warning_fn *on_warning,
		   void *context);

/* Prints them on stderr. */
void warnings_print(const struct kchase_result *result);

#endif /* CHASECTL_OUTPUT_TERMINAL_H */
