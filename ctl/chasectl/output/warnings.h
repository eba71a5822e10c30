/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a reader must know before quoting a result. */
#ifndef CHASECTL_OUTPUT_WARNINGS_H
#define CHASECTL_OUTPUT_WARNINGS_H

#include <kchase/result.h>

typedef void warning_fn(const char *text, void *context);

void warnings_list(const struct kchase_result *result, warning_fn *on_warning,
		   void *context);

/* Prints them on stderr. */
void warnings_print(const struct kchase_result *result);

#endif /* CHASECTL_OUTPUT_WARNINGS_H */
