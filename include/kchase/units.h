/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts, sizes and times as people write them. Parsing is exact: a value
 * that does not fit is refused, never wrapped.
 *
 * The parsers return 0, -EINVAL for text that is no such value, or -ERANGE
 * for a value past 64 bits. They leave their result alone on failure.
 */
#ifndef KCHASE_UNITS_H
#define KCHASE_UNITS_H

#include <kchase/base.h>

/* Room for the text of any count, size or time. */
#define KCHASE_UNIT_LEN 32

/* Decimal digits, or hexadecimal ones after 0x. */
int kchase_parse_count(const char *text, u64 *count);

/* 4096, 4g, 4G, 4GiB, 4GB or 1.5g, all binary; rounded down to a byte. */
int kchase_parse_size(const char *text, u64 *bytes);

/* A number and ns, us, ms, s, m or h. Only 0 may go without a unit. */
int kchase_parse_time(const char *text, u64 *ns);

/*
 * These write the shortest whole number and unit that parse back to the same
 * value, and return @buf.
 */
const char *kchase_format_size(char buf[KCHASE_UNIT_LEN], u64 bytes);
const char *kchase_format_time(char buf[KCHASE_UNIT_LEN], u64 ns);

#endif /* KCHASE_UNITS_H */
