// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from files, each by the reader of its kind. */
#include "import/input.h"
#include "analysis/sources.h"
#include "import/load.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_BYTES (16 * 1024 * 1024)

struct group *input_place(const struct input *input, const char *case_name,
			  const char *arm, struct row **row, GError **error)
{
	g_autofree char *name =
		arm && input->several ?
			g_strconcat(input->label, "/", arm, NULL) :
			g_strdup(arm ?: input->label);

	return dataset_place(input->dataset, case_name, name, row, error);
}

void input_count(const struct input *input, struct group *group, bool emulated)
{
	group->good++;
	group->under[CONDITION_EMULATED] += emulated;
	input->dataset->good++;
	input->dataset->under[CONDITION_EMULATED] += emulated;
}

void input_count_absent(struct group *group, const char *metric)
{
	unsigned int count =
		GPOINTER_TO_UINT(g_hash_table_lookup(group->absent, metric));

	g_hash_table_insert(group->absent, g_strdup(metric),
			    GUINT_TO_POINTER(count + 1));
}

static bool add_value(const struct input *input, json_object *root,
		      GError **error)
{
	if (json_count(root, "results"))
		return input_hyperfine(input, root, error);
	if (json_count(root, "jobs"))
		return input_chasectl(input, root, error);
	return lab_fail(
		error, "%s",
		json_get(root, "interval") || json_get(root, "samples") ?
			"these are chasectl's samples, and not repeats: save 'chasectl run --json' for each repeat" :
			"this JSON is neither from 'chasectl run' nor from hyperfine");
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

static struct input input_new(const char *path, size_t count)
{
	g_autofree char *name = g_filename_display_basename(path);
	g_autofree char *title = text_one_line(name);
	struct input_history *history = g_new0(struct input_history, 1);

	history->labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	history->runs =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return (struct input){ .path = path,
			       .several = count > 1,
			       .dataset = dataset_new(title),
			       .history = history };
}

static struct dataset *input_finish(struct input *input, bool ok)
{
	g_hash_table_unref(input->history->labels);
	g_hash_table_unref(input->history->runs);
	g_free(input->history);
	if (ok)
		dataset_check(input->dataset);
	else
		g_clear_pointer(&input->dataset, dataset_free);
	return input->dataset;
}

struct dataset *dataset_from_data(const char *path, const char *data,
				  size_t size, GError **error)
{
	struct input input = input_new(path, 1);
	g_autofree char *label = stem_of(path);

	input.label = label;
	return input_finish(&input, add_file(&input, data, size, error));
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

struct dataset *dataset_load(const char *const *paths, size_t count,
			     GError **error)
{
	size_t i, size = 0;
	struct input input;
	bool ok = true;

	for (i = 0; i < count; i++)
		if (g_file_test(paths[i], G_FILE_TEST_IS_DIR))
			return dataset_from_directories(paths, count, error);
	input = input_new(paths[0], count);
	for (i = 0; ok && i < count; i++) {
		g_autofree char *label = label_of(paths, count, i, error);
		g_autofree char *data =
			label ? file_read(paths[i], MAX_BYTES, &size, error) :
				NULL;

		input.path = paths[i];
		input.label = label;
		ok = data && add_file(&input, data, size, error);
	}
	return input_finish(&input, ok);
}
