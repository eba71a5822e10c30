// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * getopt_long() does not fit here: the options that exist change with each
 * workload on the line, and a switch may be followed by "on" or "off".
 */
#include "lib/jobargs.h"

#define NAME_LEN 48

struct parser {
	char *const *next;
	char *const *end;
	unsigned int flags;
	struct kchase_spec *spec;
	/* The job that knobs go to; NULL where a workload has to come next. */
	struct kchase_settings *job;
	struct kchase_error *error;
};

/* An option as typed: one of @name and @letter, and any value joined to it. */
struct option_word {
	char name[NAME_LEN];
	char letter;
	const char *value;
};

static void split_option(const char *word, struct option_word *option)
{
	size_t len = strcspn(word, "=");

	*option = (struct option_word){ 0 };
	if (word[1] == '-') {
		snprintf(option->name, NAME_LEN, "%.*s", (int)len - 2,
			 word + 2);
		option->value = word[len] ? word + len + 1 : NULL;
	} else {
		option->letter = word[1];
		option->value = word[2] ? word + 2 : NULL;
	}
}

static const struct kchase_knob *find_knob(const struct kchase_schema *schema,
					   const struct option_word *option)
{
	const struct kchase_knob *knob;

	if (!option->letter)
		return kchase_knob_by_name(schema, option->name);
	kchase_for_each_knob(knob, schema)
		if (knob->letter == option->letter)
			return knob;
	return NULL;
}

/* Is @word an option or a job, and so no value of the switch before it? */
static bool starts_something(const char *word)
{
	struct kchase_error unused;

	return word[0] == '-' || !strcmp(word, "+") ||
	       kchase_schema_find(word, &unused);
}

static int take_value(struct parser *parser, struct kchase_settings *settings,
		      const struct kchase_knob *knob, const char *value)
{
	struct kchase_error *error = parser->error;
	bool at_end = parser->next == parser->end;

	if (value)
		return kchase_knob_parse(settings, knob, value, error);
	if (knob->type == KCHASE_KNOB_BOOL &&
	    (at_end || starts_something(*parser->next)))
		return kchase_knob_set(settings, knob, 1, error);
	if (at_end)
		return kchase_refuse(error, -EINVAL, "%s: %s needs a value",
				     settings->schema->name, knob->name);
	return kchase_knob_parse(settings, knob, *parser->next++, error);
}

static int parse_option(struct parser *parser, const char *word)
{
	const struct kchase_knob *knob;
	struct option_word option;

	split_option(word, &option);
	knob = parser->spec ? find_knob(&kchase_run_schema, &option) : NULL;
	if (knob && (parser->flags & JOBARGS_JOBS_ONLY))
		return kchase_refuse(
			parser->error, -EINVAL,
			"%.40s sets the run's %s, and only jobs belong here",
			word, knob->name);
	if (knob)
		return take_value(parser, &parser->spec->options, knob,
				  option.value);
	if (!parser->job)
		return kchase_refuse(
			parser->error, -EINVAL,
			"%.40s is no option of the run; a job's knobs follow its workload",
			word);
	knob = find_knob(parser->job->schema, &option);
	if (!knob)
		return kchase_knob_unknown(parser->job->schema, word,
					   parser->error);
	return take_value(parser, parser->job, knob, option.value);
}

static int parse_word(struct parser *parser, const char *word)
{
	if (word[0] == '-' && word[1])
		return parse_option(parser, word);
	if (!parser->job) {
		parser->job =
			kchase_spec_add(parser->spec, word, parser->error);
		return parser->job ? 0 : -EINVAL;
	}
	if (strcmp(word, "+") != 0)
		return kchase_refuse(
			parser->error, -EINVAL,
			"unexpected '%.40s': knobs look like --name VALUE, and ' + ' starts another job",
			word);
	parser->job = NULL;
	return 0;
}

int jobargs_parse(int argc, char *const argv[], unsigned int flags,
		  struct kchase_spec *spec, struct kchase_error *error)
{
	struct parser parser = { argv, argv + argc, flags, spec, NULL, error };

	kchase_spec_init(spec);
	while (parser.next < parser.end) {
		int err = parse_word(&parser, *parser.next++);

		if (err)
			return err;
	}
	if (!parser.job)
		return kchase_refuse(
			error, -EINVAL,
			"a job is missing: name a workload, such as chase or lock");
	return flags & JOBARGS_UNSETTLED ? 0 : kchase_spec_settle(spec, error);
}

int jobargs_parse_knobs(int argc, char *const argv[],
			struct kchase_settings *settings,
			struct kchase_error *error)
{
	struct parser parser = { argv, argv, 0, NULL, settings, error };
	int err = 0;

	/* With no words, there may be no array. */
	if (argc)
		parser.end += argc;
	while (!err && parser.next < parser.end) {
		const char *word = *parser.next++;

		if (word[0] != '-' || !word[1])
			return kchase_refuse(
				error, -EINVAL,
				"unexpected '%.40s': %s runs alone, and takes only its own options",
				word, settings->schema->name);
		err = parse_option(&parser, word);
	}
	return err;
}
