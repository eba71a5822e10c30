/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Knobs and their values. A knob is declared once, in a schema; the netlink
 * policy, the debugfs files, start= and chasectl's options all come from there.
 */
#ifndef KCHASE_KNOB_H
#define KCHASE_KNOB_H

#include <linux/kchase.h>

#include <kchase/error.h>
#include <kchase/list.h>

enum kchase_knob_type {
	/* Numbers on the wire. */
	KCHASE_KNOB_COUNT,
	KCHASE_KNOB_SIZE,
	KCHASE_KNOB_TIME,
	KCHASE_KNOB_BOOL,
	/* Text on the wire. */
	KCHASE_KNOB_CHOICE,
	KCHASE_KNOB_CPUS,
	KCHASE_KNOB_NODES,
};

/**
 * struct kchase_choice - one value of a choice knob
 * @name: what the user writes; NULL ends the table
 * @arg_max: if not 0, the value is written NAME:N, with N up to this
 * @tenths: N may have one decimal, and is stored in tenths
 * @refusal: if set, the name is known and cannot be had, for this reason
 */
struct kchase_choice {
	const char *name;
	u32 arg_max;
	bool tenths;
	const char *refusal;
};

/**
 * struct kchase_knob - the declaration of a knob
 * @name: with underscores; hyphens are taken for them on input
 * @id: its KCHASE_A_KNOB_* attribute, and its index in struct kchase_settings
 * @type: decides the unit: bytes for a size, nanoseconds for a time
 * @letter: chasectl's short option, or 0
 * @min: the least value of a count, size or time
 * @max: the greatest
 * @initial: the default, or KCHASE_NONE for "auto", which @help then explains
 * @choices: the values of a choice, which is stored as its index
 * @help: one phrase
 */
struct kchase_knob {
	const char *name;
	u16 id;
	enum kchase_knob_type type;
	char letter;
	u64 min;
	u64 max;
	u64 initial;
	const struct kchase_choice *choices;
	const char *help;
};

struct kchase_settings;

/**
 * struct kchase_schema - the knobs of a workload, or of the run
 * @name: the workload's, or "run"
 * @help: one phrase
 * @op_unit: what the workload counts, in the plural
 * @knobs: ends with an entry that has no name
 * @settle: checks the knobs against each other, and rounds them to the values
 *          that will really be used; it leaves alone what the machine decides,
 *          and runs again once that is known
 */
struct kchase_schema {
	const char *name;
	const char *help;
	const char *op_unit;
	const struct kchase_knob *knobs;
	int (*settle)(struct kchase_settings *settings,
		      struct kchase_error *error);
};

/**
 * struct kchase_settings - a value for each knob of a schema
 * @schema: the knobs
 * @given: bit N is set if the user chose knob N
 * @value: by knob id; for a list, its length
 * @arg: by knob id, the N of a choice written NAME:N
 * @cpus: the list of the knob cpus
 * @targets: the list of a workload's other knob of CPUs, such as targets
 * @nodes: the list of the knob nodes
 */
struct kchase_settings {
	const struct kchase_schema *schema;
	u64 given;
	u64 value[KCHASE_A_KNOB_MAX + 1];
	u32 arg[KCHASE_A_KNOB_MAX + 1];
	struct kchase_cpus cpus;
	struct kchase_cpus targets;
	struct kchase_nodes nodes;
};

#define kchase_for_each_knob(knob, schema) \
	for ((knob) = (schema)->knobs; (knob)->name; (knob)++)

/* The value of a knob, named by the end of its id: KNOB(settings, SIZE). */
#define KNOB(settings, name)	 ((settings)->value[KCHASE_A_KNOB_##name])
#define KNOB_ARG(settings, name) ((settings)->arg[KCHASE_A_KNOB_##name])

static inline bool kchase_knob_given(const struct kchase_settings *settings,
				     unsigned int id)
{
	return settings->given >> id & 1;
}

static inline bool kchase_knob_is_text(const struct kchase_knob *knob)
{
	return knob->type >= KCHASE_KNOB_CHOICE;
}

/* Gives every knob of @schema its default. */
void kchase_settings_init(struct kchase_settings *settings,
			  const struct kchase_schema *schema);

/* These return NULL if @schema has no such knob. */
const struct kchase_knob *kchase_knob_by_id(const struct kchase_schema *schema,
					    unsigned int id);
const struct kchase_knob *
kchase_knob_by_name(const struct kchase_schema *schema, const char *name);

/* Refuses @name, and lists the knobs that @schema has. */
int kchase_knob_unknown(const struct kchase_schema *schema, const char *name,
			struct kchase_error *error);

/*
 * These set a knob from a number, or from text, where "auto" restores the
 * default. They return 0, or a negative errno with a reason that names the knob
 * and its limit; the settings are then as they were.
 */
int kchase_knob_set(struct kchase_settings *settings,
		    const struct kchase_knob *knob, u64 value,
		    struct kchase_error *error);
int kchase_knob_parse(struct kchase_settings *settings,
		      const struct kchase_knob *knob, const char *text,
		      struct kchase_error *error);

/* The same by its attribute @id, which the schema must have. */
static inline int kchase_knob_set_id(struct kchase_settings *settings, u32 id,
				     u64 value, struct kchase_error *error)
{
	return kchase_knob_set(settings,
			       kchase_knob_by_id(settings->schema, id), value,
			       error);
}

/* Gives @to the value that @knob has in @from. */
void kchase_knob_copy(struct kchase_settings *to,
		      const struct kchase_settings *from,
		      const struct kchase_knob *knob);

/* Room for the names of all knobs of any schema. */
#define KCHASE_KNOB_NAMES_LEN 256

/* Lists the knobs that the user chose, as "size,kind". */
void kchase_given_names(char buf[KCHASE_KNOB_NAMES_LEN],
			const struct kchase_settings *settings);

/* Writes @value of a count, size or time into KCHASE_UNIT_LEN bytes. */
const char *kchase_knob_number(char *buf, const struct kchase_knob *knob,
			       u64 value);

/* Returns the knob's value as text that kchase_knob_parse() takes back. */
const char *kchase_knob_text(char buf[KCHASE_LIST_LEN],
			     const struct kchase_settings *settings,
			     const struct kchase_knob *knob);

#endif /* KCHASE_KNOB_H */
