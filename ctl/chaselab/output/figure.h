/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers for the cells of a table. Each gives "n/a" for what is not finite. */
#ifndef OUTPUT_FIGURE_H
#define OUTPUT_FIGURE_H

#include "lib/human.h"

/*
 * At least @digits significant digits, and no decimals for a whole number:
 * 30.044, 16055, 6824. From a million on there is a prefix: 1.6234M.
 */
struct human figure(double value, int digits);

/*
 * A signed percentage with @decimals. Large ones have fewer, and those near 0 or
 * 100 have up to four, so that they do not read as those.
 */
struct human figure_change(double pct, int decimals);

/* A share: 51.2%, or 99.97%. */
struct human figure_share(double pct);

#endif /* OUTPUT_FIGURE_H */
