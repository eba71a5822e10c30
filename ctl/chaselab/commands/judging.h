/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that say how results are judged, for each command that has them. */
#ifndef COMMANDS_JUDGING_H
#define COMMANDS_JUDGING_H

#include "compare/analysis/dataset.h"

/* As they were typed; then what @judging points into. */
struct judging_options {
	char **metrics;
	char *better;
	char *gate;
	double gate_pct;
	struct judging judging;
};

#define METRIC_OPTION(given)                                                               \
	{                                                                                  \
		"metric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(given).metrics,             \
			"Judge this metric or counter; may have a *, and may be repeated", \
			"NAME"                                                             \
	}

#define BETTER_OPTION(given)                                                  \
	{                                                                     \
		"better", 0, 0, G_OPTION_ARG_STRING, &(given).better,         \
			"The direction of metrics that have no declared one", \
			"lower|higher"                                        \
	}

#define GATE_OPTION(given)                                                                                           \
	{                                                                                                            \
		"fail-on-regression", 0, 0, G_OPTION_ARG_STRING,                                                     \
			&(given).gate,                                                                               \
			"Exit with 3 if an arm is more than this much worse, and with 4 if the repeats cannot tell", \
			"PCT"                                                                                        \
	}

/* Fills in @given's judging. A mistake is a usage error. */
bool judging_parse(struct judging_options *given, GError **error);

#endif /* COMMANDS_JUDGING_H */
