// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/reader.h"
#include "util/argv.h"
#include "util/text.h"

/* Nearly all repeats describe one host, and there may be thousands. */
static void share_host(struct repeat *repeat, const struct repeat *other)
{
	json_object **host = &repeat->outcome.host;

	if (*host && json_object_equal(*host, other->outcome.host)) {
		json_object_put(*host);
		*host = json_object_get(other->outcome.host);
	}
}

static void read_cell(struct results *results, unsigned int cell,
		      GHashTable *names)
{
	unsigned int row = cell / results->arm_count;
	unsigned int arm = cell % results->arm_count;
	GPtrArray *repeats = results->repeats;
	unsigned int index;
	char name[64];

	for (index = 0;
	     index < results->cells[cell].repeats && g_hash_table_size(names);
	     index++) {
		struct repeat *repeat;

		g_snprintf(name, sizeof(name), REPEAT_DIRECTORY, row, arm,
			   index);
		if (!g_hash_table_remove(names, name))
			continue;
		repeat = repeat_read(results->dir, row, arm, index);
		repeat_check_place(repeat, results->cases[row],
				   results->arms[arm]);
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
		read_cell(results, i, names);
	g_hash_table_iter_init(&each, names);
	while (g_hash_table_iter_next(&each, (void **)&name, NULL))
		results->strays += g_regex_match_simple(
			"^case\\d+-arm\\d+-\\d+$", name, G_REGEX_RAW, 0);
	return true;
}

static char **load_words(json_object *index, const char *key)
{
	size_t i, count = json_count(index, key);
	char **words = g_new0(char *, count + 1);

	for (i = 0; i < count; i++)
		words[i] = text_one_line(
			json_get_text(json_at(index, key, i), "", ""));
	return words;
}

/* An index that has no command: its first repeat shows the options that matter. */
static char **upgrade_command(const struct results *results)
{
	const struct repeat *first =
		results->repeats->len ? results->repeats->pdata[0] : NULL;
	const struct repeat_outcome ran = first ? first->outcome :
						  (struct repeat_outcome){};
	g_autoptr(GPtrArray) argv = argv_new();

	argv_extend(argv, ARGV("chaselab", "run"));
	argv_add(argv, "%s%s.ini", *results->name == '-' ? "./" : "",
		 results->name);
	argv_extend(argv, ARGV("-o", "results"));
	if (ran.under[CONDITION_NESTED])
		argv_add(argv, "--nested");
	if (ran.remote)
		argv_add(argv, "--site=" SITE_ALIAS);
	if (ran.under[CONDITION_PROFILED])
		argv_add(argv, "--profile");
	if (ran.under[CONDITION_TRACED])
		argv_add(argv, "--trace");
	return g_strdupv((char **)STRV(argv));
}

static void load_index(struct results *results)
{
	json_object *index = results->index;
	size_t i, count = json_count(index, "cells");

	results->name =
		text_excerpt(json_get_text(index, "name", "results"), NAME_MAX);
	results->gate_pct = json_get_number(index, INDEX_GATE);
	results->shard = results_index_shard(index);
	results->cases = load_words(index, "cases");
	results->arms = load_words(index, "arms");
	results->case_count = g_strv_length(results->cases);
	results->arm_count = g_strv_length(results->arms);
	results->cells = g_new0(struct saved_cell, count);
	for (i = 0; i < count; i++) {
		struct saved_cell *cell = &results->cells[i];

		saved_cell_load(cell, json_at(index, "cells", i));
		cell->planned = shard_repeats(results->shard, cell->repeats);
	}
}

struct results *results_read(const char *dir, GError **error)
{
	g_autoptr(results_t) results = g_new0(struct results, 1);

	results->dir = g_strdup(dir);
	results->repeats =
		g_ptr_array_new_with_free_func((GDestroyNotify)repeat_free);
	results->index = results_index_load(dir, error);
	if (!results->index)
		return NULL;
	load_index(results);
	if (!read_repeats(results, error))
		return NULL;
	results->command = json_count(results->index, INDEX_COMMAND) ?
				   load_words(results->index, INDEX_COMMAND) :
				   upgrade_command(results);
	return g_steal_pointer(&results);
}

void results_free(struct results *results)
{
	unsigned int i;

	if (!results)
		return;
	for (i = 0; i < results->case_count * results->arm_count; i++)
		saved_cell_clear(&results->cells[i]);
	g_free(results->cells);
	g_strfreev(results->cases);
	g_strfreev(results->arms);
	g_strfreev(results->command);
	g_ptr_array_unref(results->repeats);
	json_object_put(results->index);
	g_free(results->name);
	g_free(results->dir);
	g_free(results);
}
