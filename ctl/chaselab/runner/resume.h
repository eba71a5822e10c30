/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A run that goes on must do so as it began, or a mean would hold two kinds. */
#ifndef RUNNER_RESUME_H
#define RUNNER_RESUME_H

#include <glib.h>
#include <stdbool.h>

struct resume_mode {
	bool emulated;
	bool nested;
	bool profiled;
};

/* Fails if @dir lacks some of its @planned repeats, and has some of another mode. */
bool resume_check(const char *dir, unsigned int planned,
		  struct resume_mode mode, GError **error);

#endif /* RUNNER_RESUME_H */
