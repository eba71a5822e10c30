/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A guest's console: saved, and watched for signs of a kernel in trouble. */
#ifndef MACHINE_CONSOLE_H
#define MACHINE_CONSOLE_H

#include "util/lines.h"

/* The most of one boot's console that is saved. */
#define CONSOLE_MAX_BYTES (16U << 20)

/**
 * struct console - what has been seen; all of it is bounded
 * @fd: the file that it is saved in, or -1
 * @saved_bytes: how much has gone there
 * @lines: the line in hand
 * @tail: the last lines, as they came
 * @trouble: the first line of a warning, a bug, a lockup, a stall, an OOM kill
 *           or a sanitizer's report, printable; or NULL
 * @panic: the line of a panic, printable; or NULL
 * @hopeless: the line that says that its files did not fit, or NULL
 * @trouble_log: that line and those after it, printable
 */
struct console {
	int fd;
	size_t saved_bytes;
	struct line_splitter lines;
	GString *tail;
	char *trouble;
	char *panic;
	char *hopeless;
	GString *trouble_log;
};

/* Adds to the file @path unless that is NULL. Needs console_close() always. */
bool console_open(struct console *console, const char *path, GError **error);

void console_feed(struct console *console, const char *data, size_t size);

void console_close(struct console *console);

#endif /* MACHINE_CONSOLE_H */
