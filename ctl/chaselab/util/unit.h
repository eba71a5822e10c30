/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Units as other programs print them: ms, MiB/s, Kops/sec, ns/op. */
#ifndef UTIL_UNIT_H
#define UTIL_UNIT_H

#include <stdbool.h>

enum better {
	BETTER_UNKNOWN,
	BETTER_HIGHER,
	BETTER_LOWER,
};

/* NULL for BETTER_UNKNOWN, which is what any other @name is. */
extern const char *const better_names[];
enum better better_by_name(const char *name);

enum quantity {
	QUANTITY_COUNT,
	QUANTITY_TIME,
	QUANTITY_SIZE,
	QUANTITY_PERCENT,
};

/* @scale turns a value into seconds and bytes. Without a slash, it is @whole. */
struct unit {
	enum quantity of;
	enum quantity per;
	double scale;
	bool whole;
};

struct unit unit_parse(const char *text);

/* A time is better lower, and a rate higher. Nothing else has a direction. */
enum better unit_direction(const char *text);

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
bool unit_is_known(const char *text);

/* What the prefix k, K, M, G or T multiplies by; 0 for another @letter. */
double unit_prefix(char letter);

#endif /* UTIL_UNIT_H */
