/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A progress bar on stderr. It shows only if that is a terminal. */
#ifndef LIB_PROGRESS_H
#define LIB_PROGRESS_H

#include <stdbool.h>

bool progress_visible(void);

/**
 * progress_show() - draw or redraw the bar
 * @label: what is going on
 * @fraction: from 0 to 1; negative for work with no known end
 * @seconds_left: negative if unknown
 */
void progress_show(const char *label, double fraction, double seconds_left);

/* Erases the bar. Call it before any other output. */
void progress_clear(void);

#endif /* LIB_PROGRESS_H */
