// SPDX-License-Identifier: GPL-2.0-or-later
#include "client.h"

static const struct {
	const char *name;
	const char *operands;
	int count;
	int (*run)(char **argv);
} commands[] = {
	{ "talk", "do|dump COMMAND HEX", 3, talk },
	{ "fuzz-netlink", "SEED MESSAGES", 2, fuzz_netlink },
	{ "fuzz-debugfs", "SEED WRITES", 2, fuzz_debugfs },
	{ "race", "SEED STOP_FILE", 2, race },
	{ "deaf", "INTERVALS", 1, deaf },
};

int main(int argc, char **argv)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (argc == commands[i].count + 2 &&
		    !strcmp(argv[1], commands[i].name))
			return commands[i].run(argv + 2);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(stderr, "usage: raw-client %s %s\n", commands[i].name,
			commands[i].operands);
	return 2;
}
