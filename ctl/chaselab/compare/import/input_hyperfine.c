// SPDX-License-Identifier: GPL-2.0-or-later
/* What "hyperfine --export-json" writes. Each of its runs is a repeat. */
#include <math.h>

#include "compare/import/input.h"
#include "util/error.h"
#include "util/text.h"

#define MAX_NAME_CHARS 200

static bool add_runs(const struct input *input, json_object *result,
		     struct cell_data *cell, GError **error)
{
	struct figure figure = { .metric = *metric_declared("seconds") };
	size_t i, failed = 0;

	figure.metric.main = true;
	figure.metric.combine = COMBINE_NONE;
	if (!json_count(result, "times"))
		return lab_fail(error,
				"one of hyperfine's results has no times");
	for (i = 0; i < json_count(result, "times"); i++) {
		bool good = !json_count(result, "exit_codes") ||
			    json_get_number(json_at(result, "exit_codes", i),
					    "") == 0;

		figure.value = good ? json_get_number(
					      json_at(result, "times", i), "") :
				      NAN;
		if (good && isnan(figure.value))
			return lab_fail(
				error, "one of hyperfine's times is no number");
		if (!cell_add(cell, &figure,
			      (struct origin){ (unsigned int)i, 0 }, error))
			return false;
		if (good)
			cell_count(cell, NULL);
		failed += !good;
	}
	if (failed)
		dataset_warn(input->dataset, "no_value",
			     "%s: %zu runs of '%s' failed, and are left out",
			     input->path, failed,
			     json_get_text(result, "command", ""));
	return true;
}

/* Within one file, the commands are arms. Across files, they are cases. */
bool input_hyperfine(const struct input *input, json_object *root,
		     GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	size_t i, count = json_count(root, "results");

	for (i = 0; i < count; i++) {
		json_object *result = json_at(root, "results", i);
		g_autofree char *command = text_excerpt(
			json_get_text(result, "command", "?"), MAX_NAME_CHARS);
		struct cell_data *cell;

		cell = input_place(input,
				   input->several && count > 1 ? command :
								 "default",
				   input->several ? NULL : command, error);
		if (cell && !g_hash_table_add(seen, cell))
			return lab_fail(
				error,
				"two results are named '%s', and one mean would pool them; name each with hyperfine's -n",
				command);
		if (!cell || !add_runs(input, result, cell, error))
			return false;
	}
	return true;
}
