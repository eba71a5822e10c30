// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "lib/progress.h"
#include "util/error.h"
#include "util/text.h"

static bool silent;

bool lab_fail(GError **error, const char *format, ...)
{
	g_autofree char *text = TEXT_OF_ARGS(format);

	g_set_error_literal(error, LAB_ERROR, LAB_ERROR_FAILED, text);
	return false;
}

bool lab_fail_errno(GError **error, const char *path)
{
	return lab_fail(error, "%s: %s", path, g_strerror(errno));
}

bool lab_usage(GError **error, const char *format, ...)
{
	g_autofree char *text = TEXT_OF_ARGS(format);

	g_set_error_literal(error, LAB_ERROR, LAB_ERROR_USAGE, text);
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
	g_autofree char *message = TEXT_OF_ARGS(format);
	g_autofree char *printable = text_one_line(message);

	return lab_fail(error, "%s:%u: %s", path, line, printable);
}

void note(const char *format, ...)
{
	g_autofree char *text = TEXT_OF_ARGS(format);

	if (silent)
		return;
	progress_clear();
	fprintf(stderr, "chaselab: %s\n", text);
}

void notes_silence(void)
{
	silent = true;
}
