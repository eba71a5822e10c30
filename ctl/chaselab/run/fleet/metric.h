/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command's metric from its output, as a whole number with its unit. */
#ifndef FLEET_METRIC_H
#define FLEET_METRIC_H

#include <glib.h>
#include <stdbool.h>

/* How the value relates to the text that the pattern's group took. */
enum metric_cut {
	METRIC_WHOLE,
	METRIC_EXTENDED, /* the number went on, and all of it was read */
	METRIC_DOUBTFUL, /* it may go on, and only the group was read */
};

struct metric_reading {
	bool matched; /* set even if the match is no number */
	enum metric_cut cut;
	double value;
	unsigned int digits; /* significant ones, as printed; or 0 */
	char unit[32]; /* the word beside the number, which may be no unit */
	char heading[32]; /* without that, units nearby that may be its own */
};

/* Reads the number at @pattern's last match. experiments.md has the rules. */
bool metric_read(const GRegex *pattern, const char *output, size_t size,
		 struct metric_reading *reading, GError **error);

#endif /* FLEET_METRIC_H */
