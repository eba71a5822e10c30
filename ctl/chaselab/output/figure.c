// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>
#include <math.h>

#include <kchase/base.h>

#include "output/figure.h"

#define MAX_DECIMALS 4
/* What the arithmetic may leave of an exact 100%. */
#define NOISE_PCT 1e-12

static __printf(2, 3) struct human print(double value, const char *format, ...)
{
	struct human out = { "n/a" };
	va_list args;

	va_start(args, format);
	if (isfinite(value))
		g_vsnprintf(out.text, sizeof(out.text), format, args);
	va_end(args);
	return out;
}

struct human figure(double value, int digits)
{
	static const char *const prefixes[] = { "", "", "M", "G", "T" };
	double size = fabs(value);
	int power, step;

	if (size < 1e6 && value == round(value))
		return print(value, "%.0f", value + 0.0);
	if (!(size >= 1e-3 && size < 1e15))
		return print(value, "%.*e", digits - 1, value);
	power = (int)floor(log10(size));
	step = power >= 6 ? MIN(power / 3, 4) : 0;
	return print(value, "%.*f%s", MAX(digits - 1 - (power - 3 * step), 0),
		     value / pow(1000, step), prefixes[step]);
}

/*
 * 100% claims that nothing was left, or that all of it was. Adds @decimals to
 * tell @pct from that, and returns it, moved away if even those fall short.
 */
static double avoid_100(double pct, int *decimals)
{
	double gap = fabs(pct) - 100;

	if (!(fabs(gap) > NOISE_PCT))
		return pct;
	for (; *decimals <= MAX_DECIMALS; ++*decimals)
		if (fabs(gap) > 0.501 * pow(10, -*decimals))
			return pct;
	*decimals = MAX_DECIMALS;
	return copysign(100 + copysign(pow(10, -MAX_DECIMALS), gap), pct);
}

struct human figure_change(double pct, int decimals)
{
	double size = fabs(pct);

	if (size >= 1e6)
		return print(pct, "%+.1e", pct);
	/* Here the decimals tell a hundredfold change from a thousandfold. */
	if (size > 99 && size < 100)
		decimals = MAX(decimals, 2);
	if (size >= 100)
		decimals = size >= 1000 ? 0 : MIN(decimals, 1);
	/* Only no change reads as 0. */
	while (size > NOISE_PCT && size < 0.5 * pow(10, -decimals) &&
	       decimals < MAX_DECIMALS)
		decimals++;
	pct = avoid_100(pct, &decimals);
	return print(pct, "%+.*f", decimals, pct);
}

struct human figure_share(double pct)
{
	int decimals = 1;

	if (pct > 0 && pct < 0.05)
		return print(pct, "<0.1%%");
	pct = avoid_100(pct, &decimals);
	return fabs(pct) < 1e6 ? print(pct, "%.*f%%", decimals, pct) :
				 print(pct, "%.1e%%", pct);
}
