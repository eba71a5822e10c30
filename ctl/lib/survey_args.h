/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of "chasectl survey", which chaselab checks and adds to. */
#ifndef LIB_SURVEY_ARGS_H
#define LIB_SURVEY_ARGS_H

#include <kchase/knob.h>

#define SURVEY_NAME "survey"

/* No survey goes to the module, so a knob of its own can have any free id. */
#define KCHASE_A_KNOB_TOTAL_SIZE KCHASE_A_KNOB_FLUSH
#define KCHASE_A_KNOB_STALL_SIZE KCHASE_A_KNOB_HOT

/* Raise it when a line comes to mean something else. */
#define SURVEY_METHOD 1

/* About how long one takes, set-up included. */
#define SURVEY_NS (30 * NSEC_PER_SEC)

extern const struct kchase_schema survey_schema;

/* Reads the words after "survey". Returns 0 or a negative errno. */
int survey_args_parse(int argc, char *const argv[],
		      struct kchase_settings *settings,
		      struct kchase_error *error);

#endif /* LIB_SURVEY_ARGS_H */
