// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "machine/console.h"
#include "util/error.h"
#include "util/file.h"
#include "util/lines.h"
#include "util/text.h"

#define TAIL_BYTES   1200
#define REPORT_BYTES (32 * 1024UL)

/* How the kernel starts each kind of report. */
static const char *const marks[] = {
	"------------[ cut here ]",
	"BUG: ",
	"kernel BUG at",
	"Oops",
	"general protection fault",
	"Kernel panic",
	"UBSAN: ",
	"hard LOCKUP",
	"detected stall",
	"detected expedited stall",
	"blocked for more than",
	"invoked oom-killer",
	"Out of memory: Kill",
	"suspected memory leak",
	"still has locks held",
	"register non-static key",
};

bool console_open(struct console *console, const char *path, GError **error)
{
	*console = (struct console){ .fd = -1,
				     .tail = g_string_new(NULL),
				     .trouble_log = g_string_new(NULL) };
	if (!path)
		return true;
	console->fd =
		open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	return console->fd >= 0 ||
	       lab_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool is_trouble(const char *line)
{
	size_t i;

	/* Not "RETBleed: WARNING: ", and other remarks about the CPU. */
	if (g_str_has_prefix(line, "WARNING: ") || strstr(line, "] WARNING: "))
		return true;
	for (i = 0; i < G_N_ELEMENTS(marks); i++)
		if (strstr(line, marks[i]))
			return true;
	return false;
}

static void watch_line(const char *raw, size_t size, G_GNUC_UNUSED bool whole,
		       void *data)
{
	g_autofree char *line = text_printable(raw, size);
	struct console *console = data;

	if (!console->trouble && !is_trouble(line))
		return;
	/* What "cut here" is about stands on the line after it. */
	if (!console->trouble || strstr(console->trouble, "[ cut here ]")) {
		g_free(console->trouble);
		console->trouble = g_strdup(line);
	}
	if (!console->panic && strstr(line, "Kernel panic"))
		console->panic = g_strdup(line);
	if (console->trouble_log->len < REPORT_BYTES)
		g_string_append_printf(console->trouble_log, "%s\n", line);
}

void console_feed(struct console *console, const char *data, size_t size)
{
	size_t kept = MIN(size, CONSOLE_MAX_BYTES - console->saved_bytes);

	/* A full disk shows when the results are saved. */
	if (console->fd >= 0 && file_write(console->fd, data, kept))
		console->saved_bytes += kept;
	text_keep_tail(console->tail, data, size, TAIL_BYTES);
	lines_feed(&console->lines, data, size, watch_line, console);
}

void console_close(struct console *console)
{
	if (console->fd >= 0)
		close(console->fd);
	g_string_free(console->tail, TRUE);
	g_string_free(console->trouble_log, TRUE);
	g_free(console->trouble);
	g_free(console->panic);
}
