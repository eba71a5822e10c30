/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a reader must know before quoting a result. */
#ifndef CHASECTL_OUTPUT_WARNINGS_H
#define CHASECTL_OUTPUT_WARNINGS_H

#include <kchase/result.h>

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

#endif /* CHASECTL_OUTPUT_WARNINGS_H */
