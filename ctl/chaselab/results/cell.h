/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings that results.json has for one case and arm, as they are read. */
#ifndef RESULTS_CELL_H
#define RESULTS_CELL_H

#include "experiment/settings.h"
#include "results/record.h"

/* One that its command prints. The plain one has no @name. */
struct saved_metric {
	char *name;
	enum better better;
};

/* Each text is the setting of its name, or NULL. Without groups, @name is empty. */
struct saved_group {
	char *name;
	bool load;
	bool survey; /* its job is that */
	enum work_place place;
	GArray *metrics; /* of struct saved_metric */
	const char *role;
	const char *on;
	const char *job;
	const char *command;
	const char *guests;
	const char *overcommit;
	const char *vcpus;
	const char *memory;
	const char *placement;
	const char *host_cpus;
	const char *vcpu_policy;
};

struct saved_cell {
	json_object *settings; /* all of them, by name */
	unsigned int planned; /* the repeats of the directory's shard */
	u64 repeats; /* at most, in all shards */
	u64 least_repeats; /* 0 unless it repeats until decided */
	double margin_pct; /* NAN if unset */
	double duration_ns; /* 0 if unset */
	double interval_ns;
	bool declared; /* each direction among the settings is the user's own */
	char **main; /* or NULL */
	GArray *groups; /* of struct saved_group */
};

/* Fills a zeroed @cell from an entry of the index's "cells". */
void saved_cell_load(struct saved_cell *cell, json_object *entry);
void saved_cell_clear(struct saved_cell *cell);

/* The group of that @name, which is NULL or empty without groups; or NULL. */
const struct saved_group *saved_cell_group(const struct saved_cell *cell,
					   const char *name);

/* The text of a setting, or NULL. */
const char *saved_cell_value(const struct saved_cell *cell, const char *key);

#endif /* RESULTS_CELL_H */
