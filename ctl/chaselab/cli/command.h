/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every chaselab command shares: registration, options and errors. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <glib.h>
#include <stdbool.h>

#include "lib/status.h"

/**
 * struct command - a chaselab subcommand
 * @name: what the user types
 * @operands: what follows the options in the usage line
 * @summary: one line for the list of commands; NULL hides an internal one
 * @example: a whole command line, for --help
 * @run: gets the command's name as argv[0], and returns an exit status
 */
struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	int (*run)(const struct command *self, int argc, char **argv);
};

/* Adds a struct command to the linker's table, as the kernel does initcalls. */
#define COMMAND_REGISTER(command)                          \
	static const struct command *const command##_entry \
		__attribute__((used, section("lab_commands"))) = &(command)

#define LAB_ERROR lab_error_quark()

/* The codes of LAB_ERROR are the exit statuses that they lead to. */
enum lab_error {
	LAB_ERROR_FAILED = STATUS_FAILED,
	LAB_ERROR_USAGE = STATUS_USAGE,
};

GQuark lab_error_quark(void);

/* Sets @error to a failure, and returns false. */
bool lab_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets @error to a mistake in the command line, and returns false. */
bool lab_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/**
 * command_parse() - read a command's options
 * @self: the command, for --help, which prints and exits
 * @options: its options, or NULL
 * @argc: in: the number of arguments; out: the number of operands
 * @argv: in: the arguments; out: the operands, without the command's name
 * @error: set on wrong usage
 *
 * Return: true on success.
 */
bool command_parse(const struct command *self, const GOptionEntry *options,
		   int *argc, char ***argv, GError **error);

/* Prints @error, and returns the exit status that goes with it. */
int command_failed(const struct command *self, const GError *error);

#endif /* CLI_COMMAND_H */
