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
 * @options: or NULL
 * @run: gets the operands; an internal one gets every word, its name first
 */
struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	const GOptionEntry *options;
	bool (*run)(int argc, char **argv, GError **error);
};

/*
 * Puts a struct command in the linker's table, as the kernel does a module's
 * parameters. The alignment keeps the compiler from padding the entries.
 */
#define COMMAND_ENTRY \
	__attribute__((used, section("lab_commands"), aligned(sizeof(void *))))

#endif /* COMMANDS_COMMAND_H */
