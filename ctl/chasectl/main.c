// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>

#include "chasectl/command.h"
#include "lib/nearest.h"

static const struct command *const commands[] = {
	&run_command,	     &start_command,  &go_command,    &stop_command,
	&wait_command,	     &status_command, &info_command,  &stats_command,
	&samples_command,    &watch_command,  &sweep_command, &symbols_command,
	&multichase_command,
};

static void usage(FILE *out)
{
	size_t i;

	fputs("Usage: chasectl COMMAND [ARGUMENT]...\n\n", out);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s  %s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\n'chasectl COMMAND --help' has its options and an example.\n"
	      "To begin: chasectl run chase\n",
	      out);
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int invoke(const struct command *command, int argc, char **argv)
{
	struct invocation call = { .argv = argv };
	int i, status = STATUS_FAILED;

	for (i = 0; i < argc; i++) {
		if (asks_for_help(argv[i])) {
			help_print_command(command);
			return STATUS_OK;
		}
		if ((command->flags & TAKES_JSON) && !strcmp(argv[i], "--json"))
			call.json = true;
		else if ((command->flags & TAKES_CSV) &&
			 !strcmp(argv[i], "--csv"))
			call.csv = true;
		else if ((command->flags & TAKES_FOLLOW) &&
			 !strcmp(argv[i], "--follow"))
			call.follow = true;
		else
			argv[call.argc++] = argv[i];
	}
	argv[call.argc] = NULL;
	if (call.json && call.csv)
		return command_misused(&call, "give either --json or --csv");
	if (call.argc && !(command->flags & TAKES_OPERANDS))
		return command_misused(&call, "%s does not take '%s'",
				       command->name, argv[0]);
	if ((command->flags & TAKES_OPERANDS) || client_open(&call.client))
		status = command->run(&call);
	client_close(&call.client);
	return status;
}

static int dispatch(int argc, char **argv)
{
	const char *names[ARRAY_SIZE(commands) + 1] = { NULL }, *near;
	size_t i;

	if (argc < 1) {
		usage(stderr);
		return STATUS_USAGE;
	}
	if (asks_for_help(argv[0]) || !strcmp(argv[0], "help")) {
		usage(stdout);
		return STATUS_OK;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("chasectl " KCHASE_VERSION);
		return STATUS_OK;
	}
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		names[i] = commands[i]->name;
		if (!strcmp(argv[0], names[i]))
			return invoke(commands[i], argc - 1, argv + 1);
	}
	near = nearest_name(argv[0], names);
	if (near)
		warnx("unknown command '%s'; did you mean '%s'?", argv[0],
		      near);
	else
		warnx("unknown command '%s'", argv[0]);
	usage(stderr);
	return STATUS_USAGE;
}

int main(int argc, char **argv)
{
	return status_flush(dispatch(argc - 1, argv + 1));
}
