/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs as a command line: JOB [+ JOB]... [OPTIONS]. */
#ifndef LIB_JOBARGS_H
#define LIB_JOBARGS_H

#include <kchase/spec.h>

enum jobargs_flags {
	/* Refuse the options of the run. */
	JOBARGS_JOBS_ONLY = 1,
	/* Leave the knobs as given, for a caller that changes them further. */
	JOBARGS_UNSETTLED = 2,
};

/**
 * jobargs_parse() - read and check a request
 * @argc: the number of words
 * @argv: the words, such as "lock", "-t", "4"; run options may stand anywhere
 * @flags: of enum jobargs_flags
 * @spec: filled from scratch
 * @error: the reason for a refusal
 *
 * This applies every rule that does not depend on the machine.
 *
 * Return: 0 or a negative errno.
 */
int jobargs_parse(int argc, char *const argv[], unsigned int flags,
		  struct kchase_spec *spec, struct kchase_error *error);

/* Reads words that are all knobs of the schema of @settings. */
int jobargs_parse_knobs(int argc, char *const argv[],
			struct kchase_settings *settings,
			struct kchase_error *error);

#endif /* LIB_JOBARGS_H */
