// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <stdio.h>

#include "lib/human.h"

/* @units ends with NULL, and each is @step times the one before. */
static struct human scale(double value, double step, const char *const *units,
			  int whole_is_exact)
{
	struct human out = { "n/a" };
	int places;

	if (!isfinite(value))
		return out;
	for (; fabs(value) >= step - 0.5 && units[1]; units++) {
		value /= step;
		whole_is_exact &= step == 1024;
	}
	if (fabs(value) >= 99.95 || value == 0 ||
	    (whole_is_exact && value == floor(value)))
		places = 0;
	else if (fabs(value) >= 9.995)
		places = 1;
	else
		places = fabs(value) >= 0.9995 ? 2 : 3;
	snprintf(out.text, sizeof(out.text), "%.*f%s", places, value, *units);
	return out;
}

struct human human_time(double ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s", NULL };
	double seconds = round(ns / 1e9), minutes = round(ns / 6e10);
	struct human out;

	if (!isfinite(ns) || seconds < 120)
		return scale(ns, 1000, units, 0);
	if (seconds < 3600)
		snprintf(out.text, sizeof(out.text), "%.0f min %02.0f s",
			 floor(seconds / 60), fmod(seconds, 60));
	else
		snprintf(out.text, sizeof(out.text), "%.0f h %02.0f min",
			 floor(minutes / 60), fmod(minutes, 60));
	return out;
}

struct human human_size(double bytes)
{
	static const char *const units[] = { " B",   " KiB", " MiB", " GiB",
					     " TiB", " PiB", NULL };

	return scale(bytes, 1024, units, 1);
}

struct human human_count(double count)
{
	static const char *const units[] = { "",   " k", " M", " G",
					     " T", " P", NULL };

	return scale(count, 1000, units, 1);
}
