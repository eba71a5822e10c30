// SPDX-License-Identifier: GPL-2.0-or-later
#include <glib.h>
#include <math.h>

#include <kchase/base.h>

#include "compare/output/figure.h"

#define MAX_DECIMALS 4
#define MEAN_DIGITS  5
#define TINY_RATIO   1e-9
/* Two means within this ratio have one unit. */
#define SHARED_UNIT 10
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

/*
 * A signed percentage with @decimals. Large ones have fewer, and those near 0 or
 * 100 have up to four, so that they do not read as those.
 */
static struct human figure_change(double pct, int decimals)
{
	double size = fabs(pct);

	if (size >= 1e7)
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

static bool is_time(const struct measure *measure)
{
	return measure->unit.of == QUANTITY_TIME && measure->unit.whole;
}

/* Another program's MB stays as that printed it. */
static bool is_size(const struct measure *measure)
{
	return measure->unit.of == QUANTITY_SIZE && !measure->metric.foreign;
}

bool figure_has_unit(const struct measure *measure)
{
	return is_time(measure) || is_size(measure);
}

/* @units ends with NULL, and each is @step times the one before. @like picks one. */
static struct human scaled(double value, double like, double step,
			   const char *const *units, const char *suffix,
			   int digits)
{
	double size;

	for (; fabs(like) >= step * (1 - 0.5 * pow(10, -digits)) && units[1];
	     units++) {
		value /= step;
		like /= step;
	}
	size = fabs(value);
	if (size != 0 && !(size >= 1e-3 && size < 1e9))
		return print(value, "%.*e %s%s", digits - 1, value, *units,
			     suffix);
	size = size == 0 ? digits : floor(log10(size) + 0.2 * pow(10, -digits));
	return print(value, "%.*f %s%s", MAX(digits - 1 - (int)size, 0), value,
		     *units, suffix);
}

static struct human in_unit_of(const struct measure *measure, double value,
			       double like, int digits)
{
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };
	static const char *const sizes[] = { "B",   "KiB", "MiB",
					     "GiB", "TiB", NULL };

	if (!measure)
		return figure(value, digits);
	if (is_time(measure))
		return scaled(value * measure->unit.scale * 1e9,
			      like * measure->unit.scale * 1e9, 1000, times, "",
			      digits);
	if (is_size(measure))
		return scaled(value * measure->unit.scale,
			      like * measure->unit.scale, 1024, sizes,
			      measure->unit.whole ? "" : "/s", digits);
	if (measure->unit.of == QUANTITY_PERCENT && digits < MEAN_DIGITS - 1)
		return figure_share(value);
	return figure(value, digits);
}

struct human figure_in(const struct measure *measure, double value, int digits)
{
	return in_unit_of(measure, value, value, digits);
}

/* A unit takes room, so beside one the digits end where the noise begins. */
static int digits_of(const struct measure *measure, const struct test *test)
{
	double ratio = fmax(fabs(test->base.mean) / test->base.stddev,
			    fabs(test->arm.mean) / test->arm.stddev);

	if (!figure_has_unit(measure))
		return MEAN_DIGITS;
	return isfinite(ratio) ?
		       (int)fmax(3, fmin(ceil(log10(ratio)) + 1, MEAN_DIGITS)) :
		       MEAN_DIGITS - 1;
}

struct human figure_mean(const struct measure *measure, const struct test *test,
			 double mean)
{
	double least = fmin(fabs(test->base.mean),
			    test->arm.n ? fabs(test->arm.mean) : NAN);

	return in_unit_of(measure, mean,
			  fabs(mean) < SHARED_UNIT * least ? least : mean,
			  digits_of(measure, test));
}

/* In a double, a change to 1e-31 of the baseline is exactly 100%. */
struct human figure_of_row(const struct judgement *row, double pct,
			   int decimals)
{
	double ratio = row->test.arm.mean / row->test.base.mean;

	if (ratio != 0 && fabs(ratio) < TINY_RATIO &&
	    fabs(fabs(pct) - 100) < 100 * TINY_RATIO)
		pct = copysign(100 - copysign(100 * TINY_RATIO, ratio), pct);
	return figure_change(pct, decimals);
}
