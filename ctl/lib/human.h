/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures for people: three or four digits, and a unit. */
#ifndef LIB_HUMAN_H
#define LIB_HUMAN_H

/* Returned by value, so that several can be arguments of one printf(). */
struct human {
	char text[32];
};

/* Each gives "n/a" for NaN. */
struct human human_time(double ns); /* 1.26 ns, 140 ns, 2.00 s, 4 h 00 min */
struct human human_size(double bytes); /* 256 B, 1.50 GiB */
struct human human_count(double count); /* 812, 4.70 k, 1.60 M */

#endif /* LIB_HUMAN_H */
