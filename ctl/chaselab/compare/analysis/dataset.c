// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/facts.h"
#include "compare/analysis/losses.h"
#include "compare/analysis/privacy.h"
#include "compare/analysis/profile.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/text.h"

#define MAX_WARNING_CHARS 1000
#define MAX_CELLS	  16384

enum {
	ARMS,
	CASES
};

static struct cell_data *cell_new(struct row *row)
{
	struct cell_data *cell = g_new0(struct cell_data, 1);

	cell->row = row;
	cell->arm = row->cells->len;
	cell->repeats = g_ptr_array_new();
	cell->jobs = g_array_new(FALSE, FALSE, sizeof(struct job_data));
	cell->findings = g_array_new(FALSE, FALSE, sizeof(struct cell_finding));
	cell->facts = facts_new();
	return cell;
}

static void cell_free(void *data)
{
	struct cell_data *cell = data;
	struct job_data *job;

	for_each_element(job, cell->jobs) {
		g_clear_pointer(&job->tail.buckets, g_array_unref);
		g_free(job->distances);
	}
	g_array_unref(cell->findings);
	g_array_unref(cell->jobs);
	g_ptr_array_unref(cell->repeats);
	g_tree_unref(cell->facts);
	profile_sum_free(cell->profile);
	losses_free(cell->losses);
	g_free(cell);
}

static void measure_free(void *data)
{
	struct measure *measure = data;
	struct values *values;

	for_each_element(values, measure->arms) {
		g_clear_pointer(&values->numbers, g_array_unref);
		g_clear_pointer(&values->origins, g_array_unref);
	}
	g_array_unref(measure->arms);
	g_free(measure->judgements);
	g_free(measure);
}

static struct row *row_new(struct dataset *dataset, const char *name)
{
	struct row *row = g_new(struct row, 1);

	*row = (struct row){ dataset,
			     g_strdup(name),
			     g_ptr_array_new_with_free_func(measure_free),
			     g_ptr_array_new_with_free_func(measure_free),
			     g_hash_table_new(g_str_hash, g_str_equal),
			     g_ptr_array_new_with_free_func(cell_free) };
	return row;
}

static void row_free(void *data)
{
	struct row *row = data;

	g_hash_table_unref(row->by_name);
	g_ptr_array_unref(row->counters);
	g_ptr_array_unref(row->measures);
	g_ptr_array_unref(row->cells);
	g_free(row->name);
	g_free(row);
}

struct dataset *dataset_new(const char *title, const struct judging *asked)
{
	struct dataset *dataset = g_new0(struct dataset, 1);

	dataset->title = g_strdup(title);
	if (asked)
		dataset->asked = *asked;
	dataset->gate_pct = asked && asked->gate_pct ? *asked->gate_pct : NAN;
	dataset->arms = argv_new();
	dataset->rows = g_ptr_array_new_with_free_func(row_free);
	dataset->places[ARMS] = g_hash_table_new(g_str_hash, g_str_equal);
	dataset->places[CASES] = g_hash_table_new(g_str_hash, g_str_equal);
	dataset->directories =
		g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	dataset->groups = g_ptr_array_new();
	dataset->jobs = g_array_new(FALSE, FALSE, sizeof(struct job_data));
	dataset->aliases = argv_new();
	dataset->warnings = warnings_new();
	return dataset;
}

void dataset_free(struct dataset *dataset)
{
	if (!dataset)
		return;
	g_hash_table_unref(dataset->places[ARMS]);
	g_hash_table_unref(dataset->places[CASES]);
	g_ptr_array_unref(dataset->arms);
	g_ptr_array_unref(dataset->rows);
	g_ptr_array_unref(dataset->directories);
	g_ptr_array_unref(dataset->groups);
	g_array_unref(dataset->jobs);
	g_ptr_array_unref(dataset->aliases);
	g_array_unref(dataset->warnings);
	g_free(dataset->title);
	g_free(dataset);
}

struct cell_data *dataset_cell(const struct dataset *dataset,
			       unsigned int index)
{
	unsigned int arms = dataset->arms->len;

	if (index >= dataset->rows->len * arms)
		return NULL;
	return ((struct row *)dataset->rows->pdata[index / arms])
		->cells->pdata[index % arms];
}

/* The index of @name, or the next one. */
static unsigned int index_of(GHashTable *places, const char *name)
{
	void *index;

	return g_hash_table_lookup_extended(places, name, NULL, &index) ?
		       GPOINTER_TO_UINT(index) :
		       g_hash_table_size(places);
}

struct cell_data *dataset_place(struct dataset *dataset, const char *case_name,
				const char *arm_name, GError **error)
{
	unsigned int arm = index_of(dataset->places[ARMS], arm_name);
	unsigned int index = index_of(dataset->places[CASES], case_name);
	unsigned int arms = MAX(dataset->arms->len, arm + 1);
	unsigned int cases = MAX(dataset->rows->len, index + 1);
	struct row *row;

	if (arms > DATASET_MAX_ARMS || cases > DATASET_MAX_CASES ||
	    arms * cases > MAX_CELLS)
		return lab_null(error,
				"the limits are %d arms, %d cases and %d pairs",
				DATASET_MAX_ARMS, DATASET_MAX_CASES, MAX_CELLS);
	if (arm == dataset->arms->len) {
		argv_add(dataset->arms, "%s", arm_name);
		g_hash_table_insert(dataset->places[ARMS],
				    dataset->arms->pdata[arm],
				    GUINT_TO_POINTER(arm));
		for_each_item(row, dataset->rows)
			g_ptr_array_add(row->cells, cell_new(row));
	}
	if (index == dataset->rows->len) {
		row = row_new(dataset, case_name);
		g_ptr_array_add(dataset->rows, row);
		g_hash_table_insert(dataset->places[CASES], row->name,
				    GUINT_TO_POINTER(index));
		while (row->cells->len < arms)
			g_ptr_array_add(row->cells, cell_new(row));
	}
	return dataset_cell(dataset, index * arms + arm);
}

void dataset_pass_warning(struct dataset *dataset,
			  const struct saved_warning *warning,
			  const char *suffix)
{
	g_autofree char *raw = g_strconcat(warning->text, suffix, NULL);
	g_autofree char *shown = privacy_scrub(dataset, raw);
	g_autofree char *text = text_excerpt(shown, MAX_WARNING_CHARS);
	struct saved_warning kept = *warning;
	const struct saved_warning *other;

	if (dataset->warnings->len > DATASET_MAX_WARNINGS)
		return;
	for_each_element(other, dataset->warnings)
		if (!strcmp(other->text, text))
			return;
	kept.text = text;
	if (dataset->warnings->len == DATASET_MAX_WARNINGS)
		kept = (struct saved_warning){ "too_many",
					       "further warnings are left out",
					       U64_MAX, NAN };
	kept.code = g_strdup(kept.code);
	kept.text = g_strdup(kept.text);
	g_array_append_val(dataset->warnings, kept);
}

void dataset_warn(struct dataset *dataset, const char *code, const char *format,
		  ...)
{
	g_autofree char *text = NULL;

	if (dataset->warnings->len > DATASET_MAX_WARNINGS)
		return;
	text = TEXT_OF_ARGS(format);
	dataset_pass_warning(
		dataset, &(struct saved_warning){ code, text, U64_MAX, NAN },
		"");
}

struct measure *row_measure(const struct row *row, const char *name)
{
	return g_hash_table_lookup(row->by_name, name);
}

unsigned int row_count_mains(const struct row *row)
{
	const struct measure *measure;
	unsigned int count = 0;

	for_each_main(measure, row)
		count++;
	return count;
}
