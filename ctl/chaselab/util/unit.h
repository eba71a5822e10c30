/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Units as other programs print them: ms, MiB/s, Kops/sec, ns/op. */
#ifndef UTIL_UNIT_H
#define UTIL_UNIT_H

#include <stdbool.h>

/* How well one unit turns into another, from best to worst. */
enum unit_match {
	UNIT_EXACT,
	UNIT_ROUGH, /* by way of KB, MB and so on, taken for powers of 1000 */
	UNIT_UNKNOWN, /* other words, which may mean the same: req/s, requests/s */
	UNIT_CLASH, /* other things: ms, MB/s */
};

/* A new string, with a bare slash in "ops per s" and "ops / s". */
char *unit_tidy(const char *text);

/* Scales @value if the match is exact or rough. An empty unit is a count. */
enum unit_match unit_convert(double *value, const char *from, const char *to);

/* Whether it is a time, a size, or anything per one of those. */
bool unit_is_known(const char *unit);

/* Whether it is a time, or a time per something. */
bool unit_is_time(const char *unit);

/* What the prefix k, K, M, G or T multiplies by; 0 for another @letter. */
double unit_prefix(char letter);

#endif /* UTIL_UNIT_H */
