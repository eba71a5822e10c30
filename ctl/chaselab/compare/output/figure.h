/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers for the cells of a table. Each gives "n/a" for what is not finite. */
#ifndef OUTPUT_FIGURE_H
#define OUTPUT_FIGURE_H

#include "compare/analysis/judgement.h"
#include "lib/human.h"

/*
 * At least @digits significant digits, and no decimals for a whole number:
 * 30.044, 16055, 6824. From a million on there is a prefix: 1.6234M.
 */
struct human figure(double value, int digits);

/* A share: 51.2%, or 99.97%. */
struct human figure_share(double pct);

/* Whether figure_in() writes the unit of @measure, so that no title need. */
bool figure_has_unit(const struct measure *measure);

/* A @value of @measure, which may be NULL: 2.00 ms, 1.50 GiB/s, 51.2%, 30.044. */
struct human figure_in(const struct measure *measure, double value, int digits);

/* A @mean of @test, with the digits that it deserves, and if possible the other's unit. */
struct human figure_mean(const struct measure *measure, const struct test *test,
			 double mean);

/* One of the percentages of @row, with no sign for percent. */
struct human figure_of_row(const struct judgement *row, double pct,
			   int decimals);

#endif /* OUTPUT_FIGURE_H */
