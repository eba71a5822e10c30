// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "lib/progress.h"
#include "util/error.h"
#include "util/text.h"

static bool silent;

GQuark lab_error_quark(void)
{
	return g_quark_from_static_string("chaselab-error");
}

static void G_GNUC_PRINTF(3, 0)
	set_error(GError **error, int code, const char *format, va_list args)
{
	g_propagate_error(error,
			  g_error_new_valist(LAB_ERROR, code, format, args));
}

bool lab_fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_error(error, LAB_ERROR_FAILED, format, args);
	va_end(args);
	return false;
}

bool lab_usage(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_error(error, LAB_ERROR_USAGE, format, args);
	va_end(args);
	return false;
}

bool lab_exit(GError **error, int status)
{
	if (status)
		g_set_error_literal(error, LAB_ERROR, status, "");
	return !status;
}

bool lab_fail_at(GError **error, const char *path, unsigned int line,
		 const char *format, ...)
{
	g_autofree char *message = NULL, *printable = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_one_line(message);
	return lab_fail(error, "%s:%u: %s", path, line, printable);
}

void note(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	if (silent)
		return;
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	progress_clear();
	fprintf(stderr, "chaselab: %s\n", text);
}

void notes_silence(void)
{
	silent = true;
}
