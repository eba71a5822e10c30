// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/human.h"
#include "lib/progress.h"

#define BAR_WIDTH 24

static bool drawn;

bool progress_visible(void)
{
	const char *term = getenv("TERM");

	return isatty(STDERR_FILENO) && !(term && !strcmp(term, "dumb"));
}

static int columns(void)
{
	struct winsize size;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
		return 80;
	return size.ws_col;
}

void progress_show(const char *label, double fraction, double seconds_left)
{
	char bar[BAR_WIDTH + 16] = "", left[48] = "", line[256];

	if (!progress_visible())
		return;
	if (fraction >= 0) {
		int full = (int)(fmin(fraction, 1) * BAR_WIDTH);

		snprintf(bar, sizeof(bar), "[%-*.*s] %3d%% ", BAR_WIDTH, full,
			 "########################",
			 (int)(fmin(fraction, 1) * 100));
	}
	if (seconds_left >= 120)
		snprintf(left, sizeof(left), ", %s left",
			 human_time(seconds_left * 1e9).text);
	else if (seconds_left >= 0)
		snprintf(left, sizeof(left), ", %.0f s left",
			 ceil(seconds_left));
	snprintf(line, sizeof(line), "%s%s%s", bar, label, left);
	/* A line that wrapped could not be drawn over. */
	fprintf(stderr, "\r%.*s\033[K", columns() - 1, line);
	drawn = true;
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
}
