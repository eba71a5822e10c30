// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "experiment/sections.h"
#include "results/format.h"
#include "results/index.h"
#include "util/error.h"

char *results_timestamp(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();

	return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}

void results_index_set_shard(json_object *index, struct shard shard)
{
	json_object *part = json_add_object(index, "shard");

	json_set_u64(part, "index", shard.index);
	json_set_u64(part, "count", shard.count);
}

void results_index_set_invocation(json_object *index, struct invocation how)
{
	json_set_strv(index, INDEX_COMMAND, how.command);
	json_set_number(index, INDEX_GATE, how.gate_pct ? *how.gate_pct : NAN);
}

json_object *results_index_new(const struct experiment *experiment,
			       struct shard shard)
{
	g_autofree char *now = results_timestamp();
	json_object *index = json_object_new_object(), *cells;
	const struct cell *cell;

	json_set_u64(index, "format", RESULTS_FORMAT);
	json_set_text(index, "version", KCHASE_VERSION);
	json_set_text(index, "created", now);
	json_set_text(index, "name", experiment->name);
	results_index_set_shard(index, shard);
	json_set_strv(index, "cases", (const char *const *)experiment->cases);
	json_set_strv(index, "arms", (const char *const *)experiment->arms);

	cells = json_add_array(index, "cells");
	for_each_cell(cell, experiment) {
		json_object *entry = json_append_object(cells);

		json_set_text(entry, "case", cell->case_name);
		json_set_text(entry, "arm", cell->arm_name);
		json_set_u64(entry, "repeats", cell->settings.repeats);
		json_set_bool(entry, INDEX_DECLARED, true);
		json_set_new(entry, "settings", settings_save(&cell->settings));
	}
	return index;
}

struct shard results_index_shard(json_object *index)
{
	u64 number = json_get_u64(index, "shard.index", 0);
	u64 count = json_get_u64(index, "shard.count", 0);

	if (!number || number > count || count > SETTINGS_MAX_REPEATS)
		return (struct shard){};
	return (struct shard){ (unsigned int)number, (unsigned int)count };
}

static bool are_names(json_object *index, const char *key, size_t limit)
{
	size_t i, count = json_count(index, key);

	for (i = 0; i < count; i++) {
		const char *name =
			json_get_text(json_at(index, key, i), "", "");

		if (!*name || !g_utf8_validate(name, -1, NULL) ||
		    g_utf8_strlen(name, -1) > EXPERIMENT_MAX_NAME)
			return false;
	}
	return count >= 1 && count <= limit;
}

static bool is_well_formed(json_object *index)
{
	size_t i, cells = json_count(index, "cells");

	if (!are_names(index, "cases", EXPERIMENT_MAX_CASES) ||
	    !are_names(index, "arms", EXPERIMENT_MAX_ARMS) ||
	    cells != json_count(index, "cases") * json_count(index, "arms") ||
	    !results_index_shard(index).count)
		return false;
	for (i = 0; i < cells; i++) {
		json_object *cell = json_at(index, "cells", i);
		u64 repeats = json_get_u64(cell, "repeats", 0);

		if (!repeats || repeats > SETTINGS_MAX_REPEATS ||
		    !json_get_object(cell, "settings"))
			return false;
	}
	return true;
}

json_object *results_index_load(const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, RESULTS_INDEX, NULL);
	g_autoptr(json_object) index = NULL;
	u64 format;

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return lab_null(
			error, "%s: %s", dir,
			g_file_test(dir, G_FILE_TEST_EXISTS) ?
				"not a results directory: it has no " RESULTS_INDEX :
				g_strerror(ENOENT));
	index = json_load(path, error);
	if (!index)
		return NULL;

	format = json_get_u64(index, "format", 0);
	if (format > RESULTS_FORMAT)
		lab_fail(
			error,
			"%s: format %llu needs a newer chaselab; this one reads up to %d",
			dir, format, RESULTS_FORMAT);
	else if (!format || !is_well_formed(index))
		lab_fail(error, "%s: damaged, or past the limits of its format",
			 path);
	else
		return g_steal_pointer(&index);
	return NULL;
}

bool results_key_is_direction(const char *key)
{
	const char *name;

	return key_setting(key, &name) && g_str_has_prefix(name, "better");
}

/* One that @a has, and that @b has otherwise; or lacks, unless it is a direction. */
static const char *changed_setting(json_object *a, json_object *b)
{
	json_object_object_foreach(a, name, value) {
		json_object *other = json_object_object_get(b, name);

		if (other ? !json_object_equal(value, other) :
			    !results_key_is_direction(name))
			return name;
	}
	return NULL;
}

static const char *setting_text(json_object *settings, const char *name)
{
	return json_get_text(json_object_object_get(settings, name), "",
			     "unset");
}

char *results_index_difference(json_object *a, json_object *b)
{
	size_t i;

	if (!json_object_equal(json_get(a, "cases"), json_get(b, "cases")))
		return g_strdup("the cases differ");
	if (!json_object_equal(json_get(a, "arms"), json_get(b, "arms")))
		return g_strdup("the arms differ");

	for (i = 0; i < json_count(a, "cells"); i++) {
		json_object *cell = json_at(a, "cells", i);
		json_object *left = json_get(cell, "settings");
		json_object *right =
			json_get(json_at(b, "cells", i), "settings");
		const char *name = changed_setting(left, right) ?:
					   changed_setting(right, left);

		if (name)
			return g_strdup_printf(
				"%s is %s in one and %s in the other (case '%s', arm '%s')",
				name, setting_text(left, name),
				setting_text(right, name),
				json_get_text(cell, "case", "?"),
				json_get_text(cell, "arm", "?"));
	}
	return NULL;
}
