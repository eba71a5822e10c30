/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every chaselab command shares: registration and options. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "util/error.h"

/**
 * struct command - a chaselab subcommand
 * @name: what the user types
 * @operands: what follows the options in the usage line
 * @summary: one line for the list of commands; NULL hides an internal one
 * @example: a whole command line, for --help
 * @run: gets the command's name as argv[0]
 */
struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	bool (*run)(const struct command *self, int argc, char **argv,
		    GError **error);
};

/*
 * Puts a struct command in the linker's table, as the kernel does a module's
 * parameters. The alignment keeps the compiler from padding the entries.
 */
#define COMMAND_ENTRY \
	__attribute__((used, section("lab_commands"), aligned(sizeof(void *))))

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

#endif /* COMMANDS_COMMAND_H */
