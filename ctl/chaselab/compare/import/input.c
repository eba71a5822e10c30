// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from files, each by the reader of its kind. */
#include "compare/import/input.h"
#include "compare/analysis/judgement.h"
#include "compare/analysis/sources.h"
#include "compare/import/load.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_BYTES (16 * 1024 * 1024)

struct cell_data *input_place(const struct input *input, const char *case_name,
			      const char *arm, GError **error)
{
	g_autofree char *name =
		arm && input->several ?
			g_strconcat(input->label, "/", arm, NULL) :
			g_strdup(arm ?: input->label);

	return dataset_place(input->dataset, case_name, name, error);
}

static bool add_value(const struct input *input, json_object *root,
		      GError **error)
{
	if (json_count(root, "results"))
		return input_hyperfine(input, root, error);
	if (json_count(root, "jobs") || json_count(root, "survey"))
		return input_chasectl(input, root, error);
	return lab_fail(
		error, "%s",
		json_get(root, "interval") || json_get(root, "samples") ?
			"these are chasectl's samples, and not repeats: save 'chasectl run --json' for each repeat" :
			"this JSON is neither from 'chasectl run' or 'survey', nor from hyperfine");
}

/* Values follow one another, as >> leaves them, or stand in a list, as from jq -s. */
static bool add_json(const struct input *input, const char *text,
		     GError **error)
{
	const char *at, *end = text + strlen(text);
	size_t used, i;

	if (!json_check_size(text, end - text, error)) {
		g_prefix_error(error, "%s: ", input->path);
		return false;
	}
	for (at = text; at < end; at += used + strspn(at + used, " \t\n")) {
		g_autoptr(json_object) root =
			json_parse_next(at, end - at, &used, error);
		bool list = json_object_is_type(root, json_type_array),
		     ok = root;

		for (i = 0; ok && i < (list ? json_count(root, "") : 1); i++)
			ok = add_value(input,
				       list ? json_at(root, "", i) : root,
				       error);
		if (!ok) {
			g_prefix_error(error, "%s:%u: ", input->path,
				       text_line_of(text, at));
			return false;
		}
	}
	return true;
}

static bool add_file(const struct input *input, const char *data, size_t size,
		     GError **error)
{
	g_autofree char *text = file_decode(input->path, data, size, error);

	if (!text)
		return false;
	if (g_regex_match_simple("\\A\\s*(\\[\\s*)?\\{", text, G_REGEX_RAW, 0))
		return add_json(input, text, error);
	if (g_str_has_prefix(text, CHASECTL_CSV_START))
		return input_chasectl_csv(input, text, error);
	return input_csv(input, text, error);
}

static char *stem_of(const char *path)
{
	g_autofree char *name = g_filename_display_basename(path);
	char *dot = strrchr(name, '.');

	/* The end of "6.12" is no extension. */
	if (dot && dot != name && g_ascii_isalpha(dot[1]))
		*dot = '\0';
	return text_one_line(name);
}

/* Its name without the extension, or its path if another has that name too. */
static char *label_of(const char *const *paths, size_t count, size_t index,
		      GError **error)
{
	g_autofree char *stem = stem_of(paths[index]);
	g_autofree char *whole = g_filename_display_name(paths[index]);
	bool shared = false;
	size_t i;

	for (i = 0; i < count; i++) {
		g_autofree char *other = stem_of(paths[i]);

		if (i != index && !strcmp(paths[i], paths[index]))
			return lab_null(error, "%s is named twice", paths[i]);
		shared |= i != index && !strcmp(stem, other);
	}
	return text_one_line(shared ? whole : stem);
}

/* If @data is not NULL, it stands for the contents of the only path. */
static bool add_files(struct dataset *dataset, const char *const *paths,
		      size_t count, const GString *data,
		      struct job_sorting *sorting, GError **error)
{
	g_autoptr(GHashTable) labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *name = g_filename_display_basename(paths[0]);
	struct marks marks = {};
	size_t i, size = data ? data->len : 0;

	dataset->title = text_one_line(name);
	for (i = 0; i < count; i++) {
		g_autofree char *label = label_of(paths, count, i, error);
		g_autofree char *own =
			label && !data ?
				file_read(paths[i], MAX_BYTES, &size, error) :
				NULL;
		const struct input input = { paths[i], label,  count > 1,
					     dataset,  labels, seen,
					     &marks,   sorting };

		sorting->first_name = NULL;
		if (!(own || data) ||
		    !add_file(&input, own ?: data->str, size, error))
			return false;
	}
	return true;
}

static struct dataset *load_files(const char *const *paths, size_t count,
				  const GString *data,
				  const struct judging *asked, GError **error)
{
	struct job_sorting sorting = {};

	for (;; sorting = (struct job_sorting){ .by_job = true }) {
		g_autoptr(dataset_t) dataset = dataset_new(NULL, asked);

		if (add_files(dataset, paths, count, data, &sorting, error) &&
		    dataset_finish(dataset, error))
			return g_steal_pointer(&dataset);
		if (!sorting.mixed)
			return NULL;
		g_clear_error(error);
	}
}

struct dataset *dataset_from_data(const char *path, const char *data,
				  size_t size, const struct judging *asked,
				  GError **error)
{
	g_autoptr(GString) contents = g_string_new_len(data, (gssize)size);

	return load_files(&path, 1, contents, asked, error);
}

struct dataset *dataset_load(const char *const *paths, size_t count,
			     const struct judging *asked, GError **error)
{
	g_autoptr(dataset_t) dataset = NULL;
	bool directories = false;
	size_t i;

	for (i = 0; i < count; i++)
		directories |= g_file_test(paths[i], G_FILE_TEST_IS_DIR);
	if (!directories)
		return load_files(paths, count, NULL, asked, error);
	dataset = dataset_new(NULL, asked);
	return dataset_add_directories(dataset, paths, count, error) &&
			       dataset_finish(dataset, error) ?
		       g_steal_pointer(&dataset) :
		       NULL;
}

bool dataset_look(const char *dir, const void *asked, bool *settled,
		  GError **error)
{
	g_autoptr(dataset_t) dataset = dataset_load(&dir, 1, asked, error);
	const struct cell_data *cell;

	if (!dataset)
		return false;
	for_each_cell_data(cell, dataset)
		*settled++ = cell_is_settled(cell);
	return true;
}
