/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Results as floating point, in which NaN stands for what was not measured. */
#ifndef CHASECTL_OUTPUT_FIGURES_H
#define CHASECTL_OUTPUT_FIGURES_H

#include <math.h>

#include <kchase/math.h>

#include "lib/human.h"

static inline double figure(u64 value)
{
	return value == KCHASE_NONE ? NAN : (double)value;
}

static inline struct human figure_whole(u64 value)
{
	struct human whole = { "n/a" };

	if (value != KCHASE_NONE)
		snprintf(whole.text, sizeof(whole.text), "%llu", value);
	return whole;
}

static inline double figure_of_ps(u64 ps)
{
	return figure(ps) / KCHASE_PS_PER_NS;
}

static inline double figure_of_ratio(struct kchase_ratio ratio)
{
	return ratio.c ? (double)ratio.a * (double)ratio.b / (double)ratio.c :
			 NAN;
}

#endif /* CHASECTL_OUTPUT_FIGURES_H */
