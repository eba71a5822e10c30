/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What chaselab tells its user: errors, and notes on stderr. */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <glib.h>
#include <stdbool.h>

#include "lib/status.h"

#define LAB_ERROR g_quark_from_static_string("chaselab-error")

/* The codes of LAB_ERROR are the exit statuses that they lead to. */
enum lab_error {
	LAB_ERROR_FAILED = STATUS_FAILED,
	LAB_ERROR_USAGE = STATUS_USAGE,
	LAB_ERROR_REGRESSED = STATUS_REGRESSED,
	LAB_ERROR_UNSURE = STATUS_UNSURE,
};

/* Sets @error to a failure, and returns false. */
bool lab_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, for a function that returns a pointer. */
#define lab_null(...) (lab_fail(__VA_ARGS__), NULL)

/* The same as lab_fail(), with "PATH: " and what errno says. */
bool lab_fail_errno(GError **error, const char *path);

/* Sets @error to a mistake in the command line, and returns false. */
bool lab_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has chaselab exit with @status, in silence. Returns whether that is 0. */
bool lab_exit(GError **error, int status);

/* Sets @error to "PATH:LINE: " and the message, and returns false. */
bool lab_fail_at(GError **error, const char *path, unsigned int line,
		 const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Prints "chaselab: " and a line on stderr, unless notes are off. */
void note(const char *format, ...) G_GNUC_PRINTF(1, 2);

void notes_silence(void);

#endif /* UTIL_ERROR_H */
