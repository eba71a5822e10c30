/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The declaration of each setting, and what a value of each type may be. */
#ifndef EXPERIMENT_SETTING_H
#define EXPERIMENT_SETTING_H

#include <stdint.h>

#include "experiment/settings.h"

enum setting_type {
	SETTING_COUNT,
	SETTING_CYCLES, /* a count that may be written 16k, as the mails do */
	SETTING_NANOSECONDS, /* a count that may be written as a time */
	SETTING_SIZE,
	SETTING_TIME,
	SETTING_RATIO,
	SETTING_CHOICE,
	SETTING_CPUS,
	SETTING_SWAP,
	SETTING_LRU_GEN,
	SETTING_PARAMETER,
	SETTING_JOB,
	/* The rest may be empty, which undoes what [experiment] set. */
	SETTING_TEXT,
	SETTING_SHELL,
	SETTING_WORDS,
	SETTING_PATTERN,
	SETTING_KERNEL,
	SETTING_FOLDER,
};

/* The offset of a setting that goes to settings.host, and has no field. */
#define SETTING_ON_HOST SIZE_MAX

/**
 * struct setting - one key of the experiment file
 * @name: the key
 * @type: what its value may be
 * @offset: of its field in struct settings, or SETTING_ON_HOST
 * @fallback: its default, or NULL
 * @min: the least value of a number
 * @max: the greatest
 * @choices: for SETTING_CHOICE, in the order of its enum, ending with NULL
 * @rival: a setting that says the same thing another way, or NULL
 */
struct setting {
	const char *name;
	enum setting_type type;
	size_t offset;
	const char *fallback;
	u64 min;
	u64 max;
	const char *const *choices;
	const char *rival;
};

/* Ends with an entry that has no name. */
extern const struct setting setting_table[];

/* The declaration of @key, which may be module.MODULE.PARAM; or NULL. */
const struct setting *setting_find(const char *key);

/* The name that a misspelt @key most likely stands for, or NULL. */
const char *setting_nearest(const char *key);

/* Checks @text, and returns it in the one spelling of its value. */
char *setting_normalize(const struct setting *setting, const char *text,
			GError **error);

/* Stores a normalized @value. */
void setting_store(const struct setting *setting, const char *value,
		   struct settings *settings);

/* Frees what setting_store() made. */
void setting_release(const struct setting *setting, struct settings *settings);

#endif /* EXPERIMENT_SETTING_H */
