// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/knob.h>
#include <kchase/units.h>

_Static_assert(KCHASE_A_KNOB_MAX < 64, "the given knobs are a 64-bit mask");

static struct kchase_cpus *cpu_list(struct kchase_settings *settings,
				    const struct kchase_knob *knob)
{
	return knob->id == KCHASE_A_KNOB_CPUS ? &settings->cpus :
						&settings->targets;
}

static void reset(struct kchase_settings *settings,
		  const struct kchase_knob *knob)
{
	settings->given &= ~(1ULL << knob->id);
	settings->value[knob->id] = knob->initial;
	if (knob->type == KCHASE_KNOB_CPUS)
		cpu_list(settings, knob)->count = 0;
	if (knob->type == KCHASE_KNOB_NODES)
		settings->nodes.count = 0;
}

static int store(struct kchase_settings *settings,
		 const struct kchase_knob *knob, u64 value)
{
	settings->given |= 1ULL << knob->id;
	settings->value[knob->id] = value;
	return 0;
}

void kchase_settings_init(struct kchase_settings *settings,
			  const struct kchase_schema *schema)
{
	const struct kchase_knob *knob;

	memset(settings, 0, sizeof(*settings));
	settings->schema = schema;
	kchase_for_each_knob(knob, schema)
		reset(settings, knob);
}

const struct kchase_knob *kchase_knob_by_id(const struct kchase_schema *schema,
					    unsigned int id)
{
	const struct kchase_knob *knob;

	kchase_for_each_knob(knob, schema)
		if (knob->id == id)
			return knob;
	return NULL;
}

static bool same_name(const char *name, const char *typed)
{
	for (; *name; name++, typed++)
		if (*name != (*typed == '-' ? '_' : *typed))
			return false;
	return !*typed;
}

const struct kchase_knob *
kchase_knob_by_name(const struct kchase_schema *schema, const char *name)
{
	const struct kchase_knob *knob;

	kchase_for_each_knob(knob, schema)
		if (same_name(knob->name, name))
			return knob;
	return NULL;
}

int kchase_knob_unknown(const struct kchase_schema *schema, const char *name,
			struct kchase_error *error)
{
	const struct kchase_knob *knob;

	kchase_error_set(error, "%s has no knob '%.40s'; it has", schema->name,
			 name);
	kchase_for_each_knob(knob, schema)
		kchase_error_add(error, "%s %s",
				 knob == schema->knobs ? "" : ",", knob->name);
	return -EINVAL;
}

const char *kchase_knob_number(char *buf, const struct kchase_knob *knob,
			       u64 value)
{
	if (knob->type == KCHASE_KNOB_SIZE)
		return kchase_format_size(buf, value);
	if (knob->type == KCHASE_KNOB_TIME)
		return kchase_format_time(buf, value);
	snprintf(buf, KCHASE_UNIT_LEN, "%llu", value);
	return buf;
}

static void list_choices(const struct kchase_knob *knob,
			 struct kchase_error *error)
{
	const struct kchase_choice *choice;

	kchase_error_add(error, "one of");
	for (choice = knob->choices; choice->name; choice++)
		if (!choice->refusal)
			kchase_error_add(error, "%s %s%s",
					 choice == knob->choices ? "" : ",",
					 choice->name,
					 choice->arg_max ? ":N" : "");
}

/* Says what @knob takes in place of @text, and returns @code. */
static int refuse(const struct kchase_settings *settings,
		  const struct kchase_knob *knob, const char *text, int code,
		  struct kchase_error *error)
{
	static const char *const kinds[] = {
		[KCHASE_KNOB_COUNT] = "a whole number",
		[KCHASE_KNOB_SIZE] = "a size",
		[KCHASE_KNOB_TIME] = "a time (in ns, us, ms, s, m or h)",
	};
	char min[KCHASE_UNIT_LEN], max[KCHASE_UNIT_LEN];

	kchase_error_set(error, "%s: %s '%.40s' is %s: it must be ",
			 settings->schema->name, knob->name, text,
			 code == -ERANGE ? "out of range" : "not valid");
	switch (knob->type) {
	case KCHASE_KNOB_BOOL:
		kchase_error_add(error, "on or off");
		break;
	case KCHASE_KNOB_CHOICE:
		list_choices(knob, error);
		break;
	case KCHASE_KNOB_CPUS:
		kchase_error_add(
			error,
			"a list like 0,2-5 of at most %d CPUs, each from 0 to %d",
			KCHASE_MAX_THREADS, KCHASE_LIST_MAX_ID);
		break;
	case KCHASE_KNOB_NODES:
		kchase_error_add(
			error,
			"a list like 0:10,1:90 of at most %d different nodes, with weights up to %d and not all 0",
			KCHASE_MAX_NODES, KCHASE_LIST_MAX_ID);
		break;
	default:
		kchase_error_add(error, "%s from %s to %s", kinds[knob->type],
				 kchase_knob_number(min, knob, knob->min),
				 kchase_knob_number(max, knob, knob->max));
	}
	return code;
}

int kchase_knob_set(struct kchase_settings *settings,
		    const struct kchase_knob *knob, u64 value,
		    struct kchase_error *error)
{
	char text[KCHASE_UNIT_LEN];

	if (value >= knob->min && value <= knob->max)
		return store(settings, knob, value);
	return refuse(settings, knob, kchase_knob_number(text, knob, value),
		      -ERANGE, error);
}

static int parse_bool(const char *text, u64 *value)
{
	/* Each false word comes before its true one. */
	static const char *const words[] = {
		"off", "on", "0", "1", "no", "yes", "n", "y", "false", "true"
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*value = i & 1;
			return 0;
		}
	}
	return -EINVAL;
}

static bool parse_arg(const struct kchase_choice *choice, const char *text,
		      u64 *arg)
{
	const char *point = choice->tenths ? strchr(text, '.') : NULL;
	char whole[KCHASE_UNIT_LEN];
	u64 tenth = 0;

	if (point) {
		if (!isdigit((unsigned char)point[1]) || point[2])
			return false;
		tenth = point[1] - '0';
		snprintf(whole, sizeof(whole), "%.*s", (int)(point - text),
			 text);
		text = whole;
	}
	if (kchase_parse_count(text, arg) || *arg > choice->arg_max ||
	    (tenth && *arg == choice->arg_max))
		return false;
	if (choice->tenths)
		*arg = *arg * 10 + tenth;
	return true;
}

static const char *choice_text(char buf[KCHASE_LIST_LEN],
			       const struct kchase_choice *choice, u32 arg)
{
	if (!choice->arg_max)
		return choice->name;
	if (choice->tenths && arg % 10)
		snprintf(buf, KCHASE_LIST_LEN, "%s:%u.%u", choice->name,
			 arg / 10, arg % 10);
	else
		snprintf(buf, KCHASE_LIST_LEN, "%s:%u", choice->name,
			 choice->tenths ? arg / 10 : arg);
	return buf;
}

static int parse_choice(struct kchase_settings *settings,
			const struct kchase_knob *knob, const char *text,
			struct kchase_error *error)
{
	const char *workload = settings->schema->name;
	const struct kchase_choice *choice;
	size_t len = strcspn(text, ":");
	u64 arg = 0;

	for (choice = knob->choices; choice->name; choice++)
		if (strlen(choice->name) == len &&
		    !strncasecmp(text, choice->name, len))
			break;
	if (!choice->name || (text[len] && !choice->arg_max))
		return refuse(settings, knob, text, -EINVAL, error);
	if (choice->refusal)
		return kchase_refuse(error, -EOPNOTSUPP, "%s: %s %s %s",
				     workload, knob->name, choice->name,
				     choice->refusal);
	if (choice->arg_max &&
	    (!text[len] || !parse_arg(choice, text + len + 1, &arg)))
		return kchase_refuse(
			error, -EINVAL,
			"%s: %s '%.40s' is not valid: it must be %s:N, with N from 0 to %u%s",
			workload, knob->name, text, choice->name,
			choice->arg_max,
			choice->tenths ? " and at most one decimal" : "");
	settings->arg[knob->id] = (u32)arg;
	return store(settings, knob, choice - knob->choices);
}

int kchase_knob_parse(struct kchase_settings *settings,
		      const struct kchase_knob *knob, const char *text,
		      struct kchase_error *error)
{
	u64 value = 0;
	int err;

	if (!strcmp(text, "auto")) {
		reset(settings, knob);
		return 0;
	}
	switch (knob->type) {
	case KCHASE_KNOB_CHOICE:
		return parse_choice(settings, knob, text, error);
	case KCHASE_KNOB_CPUS:
		err = kchase_parse_cpus(text, NULL);
		if (err)
			return refuse(settings, knob, text, err, error);
		kchase_parse_cpus(text, cpu_list(settings, knob));
		return store(settings, knob, cpu_list(settings, knob)->count);
	case KCHASE_KNOB_NODES:
		err = kchase_parse_nodes(text, &settings->nodes);
		if (err)
			return refuse(settings, knob, text, err, error);
		return store(settings, knob, settings->nodes.count);
	case KCHASE_KNOB_SIZE:
		err = kchase_parse_size(text, &value);
		break;
	case KCHASE_KNOB_TIME:
		err = kchase_parse_time(text, &value);
		break;
	case KCHASE_KNOB_BOOL:
		err = parse_bool(text, &value);
		break;
	default:
		err = kchase_parse_count(text, &value);
	}
	if (!err && (value < knob->min || value > knob->max))
		err = -ERANGE;
	if (err)
		return refuse(settings, knob, text, err, error);
	return store(settings, knob, value);
}

void kchase_knob_copy(struct kchase_settings *to,
		      const struct kchase_settings *from,
		      const struct kchase_knob *knob)
{
	store(to, knob, from->value[knob->id]);
	to->arg[knob->id] = from->arg[knob->id];
	if (knob->id == KCHASE_A_KNOB_CPUS)
		to->cpus = from->cpus;
	else if (knob->type == KCHASE_KNOB_CPUS)
		to->targets = from->targets;
	else if (knob->id == KCHASE_A_KNOB_NODES)
		to->nodes = from->nodes;
}

void kchase_given_names(char buf[KCHASE_KNOB_NAMES_LEN],
			const struct kchase_settings *settings)
{
	const struct kchase_knob *knob;
	size_t len = 0;

	*buf = '\0';
	kchase_for_each_knob(knob, settings->schema) {
		if (!kchase_knob_given(settings, knob->id))
			continue;
		snprintf(buf + len, KCHASE_KNOB_NAMES_LEN - len, "%s%s",
			 len ? "," : "", knob->name);
		len = strlen(buf);
	}
}

const char *kchase_knob_text(char buf[KCHASE_LIST_LEN],
			     const struct kchase_settings *settings,
			     const struct kchase_knob *knob)
{
	u64 value = settings->value[knob->id];

	if (value == KCHASE_NONE)
		return "auto";
	switch (knob->type) {
	case KCHASE_KNOB_BOOL:
		return value ? "on" : "off";
	case KCHASE_KNOB_CHOICE:
		return choice_text(buf, &knob->choices[value],
				   settings->arg[knob->id]);
	case KCHASE_KNOB_CPUS:
		kchase_format_cpus(buf, knob->id == KCHASE_A_KNOB_CPUS ?
						&settings->cpus :
						&settings->targets);
		return buf;
	case KCHASE_KNOB_NODES:
		kchase_format_nodes(buf, &settings->nodes);
		return buf;
	default:
		return kchase_knob_number(buf, knob, value);
	}
}
