/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of an experiment, as they apply to one case and one arm. */
#ifndef EXPERIMENT_SETTINGS_H
#define EXPERIMENT_SETTINGS_H

#include <sched.h>

#include "util/json.h"

#define SETTINGS_MAX_GUESTS  1024
#define SETTINGS_MAX_REPEATS 10000

enum placement {
	PLACEMENT_SHARED,
	PLACEMENT_PINNED,
	PLACEMENT_PER_GUEST,
};

enum nested_vendor {
	NESTED_AMD,
	NESTED_INTEL,
};

enum better {
	BETTER_HIGHER,
	BETTER_LOWER,
};

/**
 * struct host_setting - a change to the host that a repeat needs
 * @name: swap, thp, lru_gen, halt_poll_ns, ple_*, pause_filter_*, or
 *        module.MODULE.PARAM, with underscores for MODULE's hyphens
 * @value: checked, and in one spelling. Numbers are decimal, and halt_poll_ns
 *         has no unit; thp is always, madvise or never; lru_gen is y, n or
 *         0x and four digits; swap is zram:SIZE or an absolute path.
 */
struct host_setting {
	const char *name;
	const char *value;
};

/*
 * Defaults are filled in. Text that the file leaves unset is NULL, and a
 * memory limit that it leaves unset is 0. Paths are absolute.
 */
struct settings {
	u64 repeats;
	u64 duration_ns;
	u64 warmup_ns;
	u64 interval_ns;
	u64 seed;

	char *host_kernel; /* a release, or a path if it starts with a slash */
	enum nested_vendor nested_vendor; /* only if it has a value */
	u64 nested_cpus;
	u64 nested_memory_bytes; /* 0: what the fleet needs */

	u64 guests; /* 0 if overcommit decides; use settings_guests() */
	double overcommit;
	u64 vcpus;
	u64 memory_bytes;
	char *kernel; /* as host_kernel */
	char *append;
	char *cpu;
	char **qemu_args;
	char *share;

	/* Exactly one of job and command is set. */
	char **job; /* chasectl's arguments */
	char *command; /* a line for the guest's shell */
	GRegex *metric; /* multiline; its first group is the number */
	enum better better;

	cpu_set_t host_cpus; /* empty: all */
	enum placement placement;

	u64 memory_high_bytes;
	u64 memory_max_bytes;
	u64 fleet_memory_high_bytes;

	/* Of struct host_setting, by name; only those that the file sets. */
	GArray *host;

	/* Every setting that has a value: name to text, in one spelling. */
	GTree *values;

	char *folder; /* where relative paths start */
};

static inline bool settings_limit_memory(const struct settings *settings)
{
	return settings->memory_high_bytes || settings->memory_max_bytes ||
	       settings->fleet_memory_high_bytes;
}

/* The text of the setting @name, or NULL if it has no value. */
const char *settings_value(const struct settings *settings, const char *name);

/* A new object of name to text, from which settings_load() remakes them. */
json_object *settings_save(const struct settings *settings);

/* Fills zeroed @settings. Call settings_clear() whatever the outcome. */
bool settings_load(struct settings *settings, json_object *values,
		   const char *folder, GError **error);

void settings_clear(struct settings *settings);

/**
 * settings_guests() - the size of the fleet
 * @settings: the case and arm
 * @host_cpus: how many CPUs the host has; host_cpus in the file overrides it
 * @error: set if overcommit gives no whole number of guests, or too many
 *
 * Return: the number of guests, or 0 on error.
 */
unsigned int settings_guests(const struct settings *settings,
			     unsigned int host_cpus, GError **error);

#endif /* EXPERIMENT_SETTINGS_H */
