/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sections of an experiment file, before they are combined. GKeyFile would
 * give no line numbers, and would let a repeated key or section pass.
 */
#ifndef EXPERIMENT_SECTIONS_H
#define EXPERIMENT_SECTIONS_H

#include "experiment/setting.h"

enum section_kind {
	SECTION_EXPERIMENT,
	SECTION_CASE,
	SECTION_ARM,
	SECTION_KINDS,
};

struct entry {
	const struct setting *setting;
	char *key;
	char *value; /* normalized */
	unsigned int line;
};

struct section {
	char *name;
	unsigned int line;
	GPtrArray *entries;
};

/* For each kind, its sections in the file's order. */
struct sections {
	GPtrArray *of[SECTION_KINDS];
};

/*
 * Fills @sections from @text. A kind that the file lacks gets one empty
 * section, "default". Call sections_clear() whatever the outcome.
 */
bool sections_parse(struct sections *sections, const char *path,
		    const char *text, GError **error);

void sections_clear(struct sections *sections);

/* The entry that sets @key, or NULL. @key may be NULL. */
const struct entry *section_find(const struct section *section,
				 const char *key);

/**
 * settings_resolve() - combine the sections that apply to a cell
 * @settings: zeroed; call settings_clear() whatever the outcome
 * @layers: a section of each kind
 * @path: the file, for messages and relative paths
 * @error: set if the sections conflict, or leave out the work
 *
 * Return: true on success.
 */
bool settings_resolve(struct settings *settings,
		      const struct section *const layers[SECTION_KINDS],
		      const char *path, GError **error);

#endif /* EXPERIMENT_SECTIONS_H */
