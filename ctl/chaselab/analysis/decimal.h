/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5 or 1.234,5. */
#ifndef ANALYSIS_DECIMAL_H
#define ANALYSIS_DECIMAL_H

#include <stdbool.h>

/* The decimal marks under which a text is a number. */
enum decimal_mark {
	DECIMAL_POINT = 1,
	DECIMAL_COMMA = 2,
	DECIMAL_EITHER = DECIMAL_POINT | DECIMAL_COMMA,
};

/* The two readings of a text; one that is no number is NAN. */
struct decimal {
	double with_point;
	double with_comma;
};

struct decimal decimal_read(const char *text);

/* Of enum decimal_mark; 0 if the text was no number. */
unsigned int decimal_marks(struct decimal number);

/* True for 1.234 and 1,234, whose readings differ a thousandfold. */
bool decimal_is_ambiguous(struct decimal number);

#endif /* ANALYSIS_DECIMAL_H */
