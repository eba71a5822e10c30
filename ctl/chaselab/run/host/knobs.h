/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings that change the host. Each kind is a row, in a file of its own. */
#ifndef HOST_KNOBS_H
#define HOST_KNOBS_H

#include "experiment/settings.h"
#include "run/host/journal.h"

/* One setting, on its way through a row. */
struct knob_use {
	const char *name; /* as in the experiment file */
	const char *value; /* likewise */
	const struct settings *settings; /* all of its case and arm */
	struct journal *journal; /* gets each change first; from apply() on */
	json_object *warnings; /* for warning_add(); from apply() on */
	char *target; /* apply() may leave a new string here for read_back() */
};

/**
 * struct knob - a kind of host setting
 * @names: a regular expression for the settings that it takes
 * @check: whether it could take effect here; changes nothing
 * @apply: makes the change
 * @read_back: once all are applied, fails unless the kernel has the value
 * @undo: for the kinds of change that @apply records
 * @describe: adds the host's present state to a flat object of strings; or NULL
 * @explain: a new string for plan, if "set NAME to VALUE" will not do
 */
struct knob {
	const char *names;
	bool (*check)(const struct knob_use *use, GError **error);
	bool (*apply)(struct knob_use *use, GError **error);
	bool (*read_back)(const struct knob_use *use, GError **error);
	const struct undo *undo;
	void (*describe)(json_object *state);
	char *(*explain)(const struct knob_use *use);
};

extern const struct knob thp_knob, lru_gen_knob, swap_knob, parameter_knob,
	file_knob, sched_features_knob;

/* What shmem_enabled must become for a share to cost no huge pages; or NULL. */
const char *thp_for_shares(const struct settings *settings);

/* Whether the experiment itself sets the file at @path, by any of its names. */
bool knobs_name_file(const struct settings *settings, const char *path);

/* Whether this host could take @name = @value beside the other @settings. */
bool knob_check(const char *name, const char *value,
		const struct settings *settings, GError **error);

/* Fails if some other host could never take @setting. */
typedef bool knob_filter(const struct host_setting *setting, GError **error);

/* Adds to @problems what keeps this host, or that @other, from @settings. */
void knobs_check(const struct settings *settings, knob_filter *other,
		 GPtrArray *problems);

/* Applies them all, and then reads them all back. Check them first. */
bool knobs_apply(const struct settings *settings, struct journal *journal,
		 json_object *warnings, GError **error);

/* Applies and reads back what an event sets, while the guests of @settings run. */
bool knob_change(const struct host_setting *setting,
		 const struct settings *settings, struct journal *journal,
		 json_object *warnings, GError **error);

/* Adds a line to @changes for each. */
void knobs_explain(const struct settings *settings, GPtrArray *changes);

void knobs_describe(json_object *state);

bool knobs_undo(const struct change *change, GError **error);

/* PLE, halt_poll_ns or module.M.P, as the kernel knows it. */
struct param {
	char module[64];
	const char *name;
	const char *value;
};

/* False if @setting is not a module parameter. @param borrows from it. */
bool param_resolve(const struct host_setting *setting, struct param *param);

#endif /* HOST_KNOBS_H */
