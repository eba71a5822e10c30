// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "run/machine/console.h"
#include "util/error.h"
#include "util/file.h"
#include "util/lines.h"
#include "util/text.h"

#define TAIL_BYTES   1200
#define REPORT_BYTES (32 * 1024UL)

/*
 * How the kernel starts each kind of report: first on the line, or after its
 * time. So "DEBUG: " is none, nor is "RETBleed: WARNING: ".
 */
static const char report_start[] =
	"(^|^<\\d+>|\\d\\] )("
	"-{12}\\[ cut here \\]|"
	"WARNING: |"
	"(\\S+: )?BUG: |"
	"UBSAN: |"
	"kernel BUG at |"
	"Kernel panic|"
	"(Oops|Internal error): ([0-9a-f]{4}\\b|.*\\[#\\d+\\])|"
	"general protection fault[,:]|"
	"(\\S+ ){0,3}Watchdog detected hard LOCKUP|"
	"(\\S+: )?INFO: \\S+ (self-)?detected (expedited )?stall|"
	"INFO: task .* blocked (in I/O wait )?for more than |"
	"INFO: trying to register non-static key|"
	".{1,64} invoked oom-killer|"
	"(Memory cgroup o|O)ut of memory: Kill|"
	"kmemleak: \\d+ new suspected memory leak|"
	"\\S+ still has locks held)";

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
	static GRegex *start;

	if (!start)
		start = g_regex_new(report_start,
				    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	return g_regex_match(start, line, 0, NULL);
}

static void watch_line(const char *raw, size_t size, G_GNUC_UNUSED bool whole,
		       void *data)
{
	g_autofree char *line = text_printable(raw, size);
	struct console *console = data;

	if (!console->hopeless &&
	    strstr(line, "Initramfs unpacking failed: write error"))
		console->hopeless = g_strdup(line);
	if (!console->trouble && !is_trouble(line))
		return;
	/* What "cut here" is about stands on the line after it. */
	if (!console->trouble || strstr(console->trouble, "[ cut here ]")) {
		g_free(console->trouble);
		console->trouble = g_strdup(line);
	}
	if (!console->panic && strstr(line, "Kernel panic - "))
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
	g_free(console->hopeless);
}
