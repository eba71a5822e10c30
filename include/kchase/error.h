/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A refusal's reason, on its way to whichever interface took the request. */
#ifndef KCHASE_ERROR_H
#define KCHASE_ERROR_H

#include <kchase/base.h>

#define KCHASE_ERROR_LEN 320

struct kchase_error {
	char text[KCHASE_ERROR_LEN];
};

/* Replaces the text. Control characters in it become '?'. */
__printf(2, 3) void kchase_error_set(struct kchase_error *error,
				     const char *format, ...);

/* Appends to the text, as far as there is room. */
__printf(2, 3) void kchase_error_add(struct kchase_error *error,
				     const char *format, ...);

/* Sets the text, and gives the negative errno @code. */
#define kchase_refuse(error, code, ...) \
	(kchase_error_set(error, __VA_ARGS__), (code))

#endif /* KCHASE_ERROR_H */
