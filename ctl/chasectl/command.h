/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands, and what they share. */
#ifndef CHASECTL_COMMAND_H
#define CHASECTL_COMMAND_H

#include "chasectl/remote.h"
#include "lib/status.h"

enum command_flags {
	TAKES_JSON = 1,
	TAKES_CSV = 2,
	TAKES_FOLLOW = 4,
	/* It reads the other words, and opens the client if they are good. */
	TAKES_OPERANDS = 8,
	/* Its help lists the workloads and their knobs. */
	TAKES_JOBS = 16,
};

/* A command line. */
struct invocation {
	bool json; /* --json was given, and so on */
	bool csv;
	bool follow;
	int argc; /* the number of other words */
	char **argv; /* those words; argv[-1] is the command's name */
	/* Open, unless TAKES_OPERANDS; main() closes it. */
	struct client client;
};

/* A chasectl command. */
struct command {
	const char *name; /* what the user types */
	int (*run)(struct invocation *call); /* returns an exit status */
	unsigned int flags; /* of enum command_flags */
	const char *operands; /* for the usage line */
	const char *summary; /* one line */
	const char *details; /* more lines for --help, or NULL */
	const struct kchase_schema *schema; /* its own knobs, or NULL */
	const char *example; /* what follows "chasectl" in one */
};

/* commands/control.c */
extern const struct command start_command, run_command, go_command,
	stop_command, wait_command;
/* commands/show.c */
extern const struct command status_command, info_command, stats_command;
/* commands/samples.c */
extern const struct command samples_command, watch_command;
/* A file each in commands/. */
extern const struct command gaps_command, survey_command, sweep_command,
	symbols_command, multichase_command;

/* Prints a mistake in the command line, and returns STATUS_USAGE. */
__printf(2, 3) int command_misused(const struct invocation *call,
				   const char *format, ...);

/* Applies the rules to a copy, so that @spec keeps only what the user gave. */
int command_check_spec(const struct kchase_spec *spec,
		       struct kchase_error *error);

/* Gives a run that has no length the default one. */
void command_default_length(struct kchase_spec *spec);

/* Returns the exit status that a run in this state deserves, and says why. */
int command_verdict(u64 run_id, const struct kchase_status *status);

/* These print in the form that @call asks for. */
void command_print_status(const struct invocation *call,
			  const struct run_status *run);
void command_print_result(const struct invocation *call,
			  const struct kchase_result *result);

#endif /* CHASECTL_COMMAND_H */
