// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/reader.h"
#include "results/warning.h"

const char *results_case(const struct results *results, unsigned int index)
{
	return json_get_text(json_at(results->index, "cases", index), "", "");
}

const char *results_arm(const struct results *results, unsigned int index)
{
	return json_get_text(json_at(results->index, "arms", index), "", "");
}

json_object *results_cell(const struct results *results,
			  unsigned int case_index, unsigned int arm_index)
{
	return json_at(results->index, "cells",
		       case_index * results->arm_count + arm_index);
}

unsigned int results_planned(const struct results *results,
			     unsigned int case_index, unsigned int arm_index)
{
	struct shard shard = results_index_shard(results->index);
	u64 repeats = json_get_u64(results_cell(results, case_index, arm_index),
				   "repeats", 0);

	return shard_repeats(shard, repeats);
}

static json_object *read_file(const struct repeat *repeat, const char *name,
			      GError **error)
{
	g_autofree char *path = g_build_filename(repeat->directory, name, NULL);

	return json_load(path, error);
}

json_object *repeat_read_guest(const struct repeat *repeat, unsigned int guest,
			       GError **error)
{
	g_autofree char *name = g_strdup_printf(REPEAT_GUEST, guest);

	return read_file(repeat, name, error);
}

json_object *repeat_read_profile(const struct repeat *repeat, GError **error)
{
	return read_file(repeat, REPEAT_PROFILE, error);
}

bool repeat_warns(const struct repeat *repeat, const char *code)
{
	g_autoptr(json_object) warnings = warnings_load(repeat->record);
	size_t i;

	for (i = 0; i < json_count(warnings, ""); i++)
		if (warning_is(json_at(warnings, "", i), code))
			return true;
	return false;
}

struct repeat *repeat_read(const char *dir, unsigned int case_index,
			   unsigned int arm_index, unsigned int index)
{
	g_autofree char *name =
		g_strdup_printf(REPEAT_DIRECTORY, case_index, arm_index, index);
	struct repeat *repeat = g_new0(struct repeat, 1);
	g_autoptr(GError) error = NULL;
	u64 guests;

	repeat->directory = g_build_filename(dir, RESULTS_REPEATS, name, NULL);
	repeat->case_index = case_index;
	repeat->arm_index = arm_index;
	repeat->index = index;
	repeat->record = read_file(repeat, REPEAT_RECORD, &error);
	guests = json_get_u64(repeat->record, "guests", 0);
	if (guests <= SETTINGS_MAX_GUESTS)
		repeat->guests = guests;

	if (error)
		repeat->failure = g_strdup(error->message);
	else if (strcmp(json_get_text(repeat->record, "status", ""), "ok") != 0)
		repeat->failure = g_strdup(json_get_text(
			repeat->record, "cause", "no cause was recorded"));
	else if (!repeat->guests)
		repeat->failure =
			g_strdup_printf("it must have from 1 to %d guests",
					SETTINGS_MAX_GUESTS);
	return repeat;
}

void repeat_check_place(struct repeat *repeat, const char *case_name,
			const char *arm_name)
{
	const char *own_case = json_get_text(repeat->record, "case", case_name);
	const char *own_arm = json_get_text(repeat->record, "arm", arm_name);
	u64 index = json_get_u64(repeat->record, "repeat", repeat->index);

	if (!strcmp(own_case, case_name) && !strcmp(own_arm, arm_name) &&
	    index == repeat->index)
		return;
	g_free(repeat->failure);
	repeat->failure = g_strdup_printf(
		"its " REPEAT_RECORD
		" is of case '%s', arm '%s', repeat %llu; move the directory back, or remove it and run with --resume",
		own_case, own_arm, index + 1);
}

/* Nearly all repeats describe one host, and there may be thousands. */
static void share_host(struct repeat *repeat, const struct repeat *other)
{
	json_object *host = json_get(other->record, "host");

	if (host && json_object_equal(host, json_get(repeat->record, "host")))
		json_set_ref(repeat->record, "host", host);
}

void repeat_free(struct repeat *repeat)
{
	json_object_put(repeat->record);
	g_free(repeat->failure);
	g_free(repeat->directory);
	g_free(repeat);
}

static void read_cell(struct results *results, unsigned int case_index,
		      unsigned int arm_index, GHashTable *names)
{
	u64 count = json_get_u64(results_cell(results, case_index, arm_index),
				 "repeats", 0);
	GPtrArray *repeats = results->repeats;
	unsigned int index;
	char name[64];

	for (index = 0; index < count && g_hash_table_size(names); index++) {
		struct repeat *repeat;

		g_snprintf(name, sizeof(name), REPEAT_DIRECTORY, case_index,
			   arm_index, index);
		if (!g_hash_table_remove(names, name))
			continue;
		repeat =
			repeat_read(results->dir, case_index, arm_index, index);
		repeat_check_place(repeat, results_case(results, case_index),
				   results_arm(results, arm_index));
		if (repeats->len)
			share_host(repeat, repeats->pdata[repeats->len - 1]);
		g_ptr_array_add(repeats, repeat);
	}
}

static bool read_repeats(struct results *results, GError **error)
{
	g_autofree char *path =
		g_build_filename(results->dir, RESULTS_REPEATS, NULL);
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GDir) dir = NULL;
	GHashTableIter each;
	const char *name;
	unsigned int i;

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	dir = g_dir_open(path, 0, error);
	if (!dir)
		return false;
	while ((name = g_dir_read_name(dir)))
		g_hash_table_add(names, g_strdup(name));
	for (i = 0; i < results->case_count * results->arm_count; i++)
		read_cell(results, i / results->arm_count,
			  i % results->arm_count, names);
	g_hash_table_iter_init(&each, names);
	while (g_hash_table_iter_next(&each, (void **)&name, NULL))
		results->strays += g_regex_match_simple(
			"^case\\d+-arm\\d+-\\d+$", name, G_REGEX_RAW, 0);
	return true;
}

struct results *results_read(const char *dir, GError **error)
{
	g_autoptr(results_t) results = g_new0(struct results, 1);

	results->dir = g_strdup(dir);
	results->repeats =
		g_ptr_array_new_with_free_func((GDestroyNotify)repeat_free);
	results->index = results_index_load(dir, error);
	results->case_count = json_count(results->index, "cases");
	results->arm_count = json_count(results->index, "arms");
	if (!results->index || !read_repeats(results, error))
		return NULL;
	return g_steal_pointer(&results);
}

void results_free(struct results *results)
{
	if (!results)
		return;
	g_ptr_array_unref(results->repeats);
	json_object_put(results->index);
	g_free(results->dir);
	g_free(results);
}
