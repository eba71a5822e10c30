// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/sources.h"
#include "util/text.h"

/* Guests supply some. One more than a dataset keeps, so that it says so. */
#define MAX_KEPT  (DATASET_MAX_WARNINGS + 1)
#define MAX_CHARS 600
#define MAX_NAMED 4

/* Repeats come one after another, so @last is enough to count each once. */
struct gathered {
	struct saved_warning warning; /* its texts are interned */
	GHashTable *cells;
	const struct repeat *last;
	unsigned int repeats;
};

static void gathered_free(void *data)
{
	g_hash_table_unref(((struct gathered *)data)->cells);
	g_free(data);
}

GPtrArray *saved_warnings_new(void)
{
	return g_ptr_array_new_with_free_func(gathered_free);
}

/*
 * Two of chasectl's warnings: the outcome says the first already, and samples
 * that left the guest's store had been streamed to the host by then.
 */
static bool is_moot(const struct saved_warning *warning)
{
	return !strcmp(warning->code, "emulated") ||
	       !strcmp(warning->code, "dropped_samples");
}

/* Those that quote a measurement are one warning, of which the worst is told. */
static bool is_same(const struct saved_warning *a,
		    const struct saved_warning *b)
{
	return !isnan(a->size) && !isnan(b->size) ? a->code == b->code :
						    a->text == b->text;
}

static struct gathered *find_or_add(GPtrArray *all,
				    struct saved_warning warning)
{
	g_autofree char *text = text_excerpt(warning.text, MAX_CHARS);
	struct gathered *kept;

	warning.code = text_lasting(warning.code);
	warning.text = text_lasting(text);
	for_each_item(kept, all) {
		if (!is_same(&kept->warning, &warning))
			continue;
		if (warning.size > kept->warning.size)
			kept->warning = warning;
		return kept;
	}
	if (all->len == MAX_KEPT)
		return NULL;
	kept = g_new0(struct gathered, 1);
	kept->warning = warning;
	kept->cells = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(all, kept);
	return kept;
}

void saved_warnings_add(GPtrArray *all, const struct cell_data *cell,
			const struct repeat *repeat, const GArray *warnings)
{
	const struct saved_warning *warning;

	for_each_element(warning, warnings) {
		struct gathered *kept =
			is_moot(warning) ? NULL : find_or_add(all, *warning);

		if (!kept || kept->last == repeat)
			continue;
		kept->last = repeat;
		kept->repeats++;
		g_hash_table_add(kept->cells, (void *)cell);
	}
}

static char *name_cells(const struct gathered *kept,
			const struct dataset *dataset)
{
	GString *names = g_string_new(NULL);
	const struct cell_data *cell;
	unsigned int count = 0;

	for_each_cell_data(cell, dataset)
		if (g_hash_table_contains(kept->cells, cell) &&
		    ++count <= MAX_NAMED)
			g_string_append_printf(names, "%s%s",
					       count > 1 ? ", " : "",
					       cell_name(cell));
	if (count > MAX_NAMED)
		g_string_append_printf(names, " and %u more",
				       count - MAX_NAMED);
	return g_string_free(names, FALSE);
}

void saved_warnings_tell(const GPtrArray *all, struct dataset *dataset)
{
	const struct gathered *kept;

	for_each_item(kept, all) {
		g_autofree char *names = name_cells(kept, dataset);
		bool worst = kept->repeats > 1 && !isnan(kept->warning.size);
		g_autofree char *where =
			g_strdup_printf(" (%s%u of %u repeats, in %s)",
					worst ? "at worst; seen in " : "",
					kept->repeats, dataset->good, names);

		if (kept->repeats == dataset->good && !worst)
			*where = '\0';
		dataset_pass_warning(dataset, &kept->warning, where);
	}
}
