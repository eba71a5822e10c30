/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How each cause of lost time is shown to people. */
#ifndef OUTPUT_CAUSE_WORDS_H
#define OUTPUT_CAUSE_WORDS_H

#include "results/trace.h"

/* In a sentence, @clause has a {time}, and @more follows it with a {detail}. */
extern const struct cause_words {
	const char *label;
	const char *colour;
	const char *clause;
	const char *more;
} cause_words[CAUSES];

/* A new string that tells one of the longest gaps. Its texts must not be NULL. */
char *stall_sentence(const struct long_gap *gap);

#endif /* OUTPUT_CAUSE_WORDS_H */
