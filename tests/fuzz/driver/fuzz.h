/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A target defines fuzz_target, and libFuzzer feeds it mutations of its seeds.
 * A crash, a sanitizer's report, a failed fuzz_assert() or a hang saves the
 * input beside the program, as NAME.crash; "NAME FILE" runs that input alone.
 */
#ifndef FUZZ_DRIVER_FUZZ_H
#define FUZZ_DRIVER_FUZZ_H

#include <glib.h>
#include <stdbool.h>

/**
 * struct fuzz_target - a parser to fuzz
 * @seeds: valid inputs, ending with NULL; or NULL
 * @add_seeds: adds more with fuzz_seed(); or NULL
 * @words: what the parser looks for, ending with NULL; or NULL
 * @runs: the number of inputs in `make check`: a second or two's worth
 * @run: takes an input, with a NUL after it that @size leaves out, and returns
 *       whether the parser accepted it
 */
struct fuzz_target {
	const char *const *seeds;
	void (*add_seeds)(void);
	const char *const *words;
	unsigned int runs;
	bool (*run)(const char *data, size_t size);
};

extern const struct fuzz_target fuzz_target;

void fuzz_seed(const char *data, size_t size);

/* Adds each file that matches a shell @pattern. There must be one. */
void fuzz_seed_files(const char *pattern);

#define fuzz_assert(condition) g_assert(condition)

#endif /* FUZZ_DRIVER_FUZZ_H */
