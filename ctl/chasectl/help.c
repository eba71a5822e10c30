// SPDX-License-Identifier: GPL-2.0-or-later
/* --help of a command. The knobs' lines come from their declarations. */
#include "chasectl/command.h"

#define HELP_COLUMN 28
#define WIDTH	    79

/* Prints @text from @column on, folded at spaces. Returns the column reached. */
static int print_folded(int column, const char *text)
{
	while (*text) {
		int len = (int)strcspn(text, " ");

		if (column + 1 + len > WIDTH)
			column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
		column += printf(" %.*s", len, text);
		text += len + (text[len] == ' ');
	}
	return column;
}

static int print_option(const struct kchase_knob *knob)
{
	static const char *const operands[] = {
		[KCHASE_KNOB_COUNT] = " N",
		[KCHASE_KNOB_SIZE] = " SIZE",
		[KCHASE_KNOB_TIME] = " TIME",
		[KCHASE_KNOB_BOOL] = " [on|off]",
		[KCHASE_KNOB_CHOICE] = " NAME",
		[KCHASE_KNOB_CPUS] = " LIST",
		[KCHASE_KNOB_NODES] = " LIST",
	};
	int column = knob->letter ? printf("  -%c, --", knob->letter) :
				    printf("      --");
	const char *c;

	for (c = knob->name; *c; c++, column++)
		putchar(*c == '_' ? '-' : *c);
	column += printf("%s", operands[knob->type]);
	if (column >= HELP_COLUMN - 1)
		column = printf("\n") - 1;
	return column + printf("%*s", HELP_COLUMN - 1 - column, "");
}

static void print_schema(const struct kchase_schema *schema)
{
	char buf[KCHASE_LIST_LEN], word[48];
	const struct kchase_choice *choice;
	struct kchase_settings defaults;
	const struct kchase_knob *knob;

	kchase_settings_init(&defaults, schema);
	printf("\n%s: %s\n", schema->name, schema->help);
	kchase_for_each_knob(knob, schema) {
		int column = print_folded(print_option(knob), knob->help);

		if (knob->initial != KCHASE_NONE) {
			snprintf(word, sizeof(word), "(%.32s)%s",
				 kchase_knob_text(buf, &defaults, knob),
				 knob->choices ? ":" : "");
			column = print_folded(column, word);
		}
		for (choice = knob->choices; choice && choice->name; choice++) {
			snprintf(word, sizeof(word), "%s%s", choice->name,
				 choice->arg_max ? ":N" : "");
			if (!choice->refusal)
				column = print_folded(column, word);
		}
		putchar('\n');
	}
}

void help_print_command(const struct command *command)
{
	int i;

	printf("Usage: chasectl %s%s%s\n\n%c%s.\n", command->name,
	       *command->operands ? " " : "", command->operands,
	       toupper((unsigned char)command->summary[0]),
	       command->summary + 1);
	if (command->details)
		printf("\n%s", command->details);
	if (command->flags & TAKES_JOBS) {
		puts("\nA JOB is a workload and its knobs; defaults are in brackets. Sizes are binary\n"
		     "(4g, 1.5GiB), and times take ns, us, ms, s, m or h.");
		print_schema(&kchase_run_schema);
		for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
			print_schema(&kchase_schemas[i]);
	}
	printf("\nExample:\n  chasectl %s\n", command->example);
}
