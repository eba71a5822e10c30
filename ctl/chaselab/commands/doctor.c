// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab doctor: what this host can measure, and how to mend the rest. */
#include "commands/command.h"
#include "host/describe.h"
#include "lib/human.h"
#include "runner/preflight.h"
#include "util/json.h"

#define INDENT	"               "
#define COLUMNS 79

static void print_host(void)
{
	g_autoptr(json_object) host = describe_host();

	printf("Linux %s, %llu CPUs (%s), %s%s\n\n",
	       json_get_text(host, "kernel", "n/a"),
	       json_get_u64(host, "cpus", 0),
	       json_get_text(host, "cpu_model", "model n/a"),
	       human_size(json_get_number(host, "memory_bytes")).text,
	       json_get_bool(host, "virtualized") ? ", itself a guest" : "");
}

/* Only the first line: what follows it is another program's complaint. */
static void print_remedy(const char *message)
{
	g_autofree char *line = g_strndup(message, strcspn(message, "\n"));
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	size_t column = 0;
	char **word;

	for (word = words; *word; word++) {
		if (column && column + 1 + strlen(*word) > COLUMNS) {
			putchar('\n');
			column = 0;
		}
		column += printf("%s%s", column ? " " : INDENT, *word);
	}
	putchar('\n');
}

static bool run(int argc, char **argv, GError **error)
{
	const struct check *check;
	bool usable = true;

	if (argc)
		return lab_usage(error, "unexpected argument '%s'", argv[0]);
	print_host();
	for (check = preflight_checks; check->name; check++) {
		g_autoptr(GError) cause = NULL;
		bool ok = check->probe(&cause);

		printf("%-4s %-9s %s\n", ok ? "yes" : "NO", check->name,
		       check->offers);
		if (!ok)
			print_remedy(cause->message);
		if (!ok && check->flags & CHECK_ESSENTIAL)
			usable = false;
		fflush(stdout);
	}
	return usable || lab_fail(error, "this host cannot boot a guest yet");
}

static const struct command command COMMAND_ENTRY = {
	.name = "doctor",
	.operands = "",
	.summary = "Show what this host can measure, and how to mend the rest",
	.example = "chaselab doctor",
	.run = run,
};
