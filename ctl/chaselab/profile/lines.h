/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading text of any size and content in a fixed amount of memory. */
#ifndef PROFILE_LINES_H
#define PROFILE_LINES_H

#include <stdbool.h>
#include <stdio.h>

#define LINE_BYTES 1024

/* The next line, without its newline and cut to fit. False at the end. */
bool lines_next(FILE *in, char line[LINE_BYTES]);

/* Whether @word is a name that is safe to show: no blank, control or UTF-8. */
bool lines_is_name(const char *word);

#endif /* PROFILE_LINES_H */
