// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/dataset.h"
#include "analysis/facts.h"
#include "analysis/losses.h"
#include "analysis/profile.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/text.h"
#include "util/unit.h"

#define MAX_WARNING_CHARS 1000
#define MAX_GROUPS	  16384

const struct condition_name condition_names[CONDITIONS] = {
	{ "emulated", "emulated" },
	{ "nested", "nested" },
	{ "profiled", "profiled" },
	{ "traced", "traced" },
	{ "instruction_clock", "instruction-counted" },
};

static void part_free(void *data)
{
	g_clear_pointer(&((struct part *)data)->tail.buckets, g_array_unref);
	g_free(data);
}

static struct group *group_new(void)
{
	struct group *group = g_new0(struct group, 1);

	group->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_array_unref);
	group->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_array_unref);
	group->absent =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	group->repeats = g_ptr_array_new();
	group->looks = looks_of(NULL);
	group->facts = facts_new();
	group->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					     part_free);
	return group;
}

static void group_free(void *data)
{
	struct group *group = data;

	g_hash_table_unref(group->values);
	g_hash_table_unref(group->origins);
	g_hash_table_unref(group->absent);
	g_ptr_array_unref(group->repeats);
	g_tree_unref(group->facts);
	g_hash_table_unref(group->parts);
	profile_sum_free(group->profile);
	losses_free(group->losses);
	g_free(group);
}

static void metric_free(void *data)
{
	struct metric *metric = data;

	g_free(metric->name);
	g_free(metric->unit);
	g_free(metric->printed);
	g_free(metric->comparisons);
	g_free(metric);
}

static void row_free(void *data)
{
	struct row *row = data;

	g_hash_table_unref(row->by_name);
	g_ptr_array_unref(row->counters);
	g_ptr_array_unref(row->metrics);
	g_ptr_array_unref(row->groups);
	g_free(row->name);
	g_free(row);
}

struct dataset *dataset_new(const char *title)
{
	struct dataset *dataset = g_new0(struct dataset, 1);

	dataset->title = g_strdup(title);
	dataset->arms = g_ptr_array_new_with_free_func(g_free);
	dataset->rows = g_ptr_array_new_with_free_func(row_free);
	dataset->directories =
		g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	dataset->parts = argv_new();
	dataset->parties = argv_new();
	dataset->warnings = json_object_new_array();
	return dataset;
}

void dataset_free(struct dataset *dataset)
{
	if (!dataset)
		return;
	g_ptr_array_unref(dataset->arms);
	g_ptr_array_unref(dataset->rows);
	g_ptr_array_unref(dataset->directories);
	g_ptr_array_unref(dataset->parts);
	g_ptr_array_unref(dataset->parties);
	json_object_put(dataset->warnings);
	g_free(dataset->title);
	g_free(dataset);
}

static gboolean row_is_named(const void *row, const void *name)
{
	return !strcmp(((const struct row *)row)->name, name);
}

/* Gives every case a group for every arm, within the limits. */
static bool fill_groups(struct dataset *dataset, GError **error)
{
	struct row *row;

	if (dataset->arms->len > DATASET_MAX_ARMS ||
	    dataset->rows->len > DATASET_MAX_CASES ||
	    dataset->arms->len * dataset->rows->len > MAX_GROUPS)
		return lab_fail(error,
				"the limits are %d arms, %d cases and %d pairs",
				DATASET_MAX_ARMS, DATASET_MAX_CASES,
				MAX_GROUPS);
	for_each_item(row, dataset->rows)
		while (row->groups->len < dataset->arms->len)
			g_ptr_array_add(row->groups, group_new());
	return true;
}

struct group *dataset_place(struct dataset *dataset, const char *case_name,
			    const char *arm_name, struct row **row,
			    GError **error)
{
	unsigned int arm = dataset->arms->len, index = dataset->rows->len;
	bool grown = false;

	if (!g_ptr_array_find_with_equal_func(dataset->arms, arm_name,
					      g_str_equal, &arm)) {
		g_ptr_array_add(dataset->arms, g_strdup(arm_name));
		grown = true;
	}
	if (!g_ptr_array_find_with_equal_func(dataset->rows, case_name,
					      row_is_named, &index)) {
		struct row *fresh = g_new(struct row, 1);

		fresh->name = g_strdup(case_name);
		fresh->metrics = g_ptr_array_new_with_free_func(metric_free);
		fresh->counters = g_ptr_array_new_with_free_func(metric_free);
		fresh->by_name = g_hash_table_new(g_str_hash, g_str_equal);
		fresh->groups = g_ptr_array_new_with_free_func(group_free);
		g_ptr_array_add(dataset->rows, fresh);
		grown = true;
	}
	if (grown && !fill_groups(dataset, error))
		return NULL;
	*row = dataset->rows->pdata[index];
	return (*row)->groups->pdata[arm];
}

void dataset_pass_warning(struct dataset *dataset, json_object *warning,
			  const char *suffix)
{
	g_autofree char *raw =
		g_strconcat(json_get_text(warning, "text", ""), suffix, NULL);
	g_autofree char *text = text_excerpt(raw, MAX_WARNING_CHARS);
	size_t i, count = json_count(dataset->warnings, "");
	json_object *kept = NULL;

	for (i = 0; i < count; i++)
		if (!strcmp(json_get_text(json_at(dataset->warnings, "", i),
					  "text", ""),
			    text))
			return;
	if (count >= DATASET_MAX_WARNINGS) {
		warning_add(dataset->warnings, "too_many",
			    "further warnings are left out");
		return;
	}
	json_object_deep_copy(warning, &kept, NULL);
	json_set_text(kept, "text", text);
	json_object_array_add(dataset->warnings, kept);
}

void dataset_warn(struct dataset *dataset, const char *code, const char *format,
		  ...)
{
	g_autoptr(json_object) warning = NULL;
	g_autofree char *text = NULL;

	if (json_count(dataset->warnings, "") > DATASET_MAX_WARNINGS)
		return;
	text = TEXT_OF_ARGS(format);
	warning = json_object_new_object();
	json_set_text(warning, "code", code);
	json_set_text(warning, "text", text);
	dataset_pass_warning(dataset, warning, "");
}

char *dataset_group_name(const struct dataset *dataset, const struct row *row,
			 unsigned int arm)
{
	if (dataset->rows->len == 1)
		return g_strdup(dataset->arms->pdata[arm]);
	if (dataset->arms->len == 1)
		return g_strdup(row->name);
	return g_strconcat(row->name, "/", dataset->arms->pdata[arm], NULL);
}

struct metric *row_metric(const struct row *row, const char *name)
{
	return g_hash_table_lookup(row->by_name, name);
}

static bool declare_metric(struct row *row, const struct metric *metric,
			   unsigned int limit, GError **error)
{
	struct metric *known = row_metric(row, metric->name);

	if (!known) {
		if (g_hash_table_size(row->by_name) >= limit)
			return lab_fail(error, "the limit is %u metrics a case",
					limit);
		known = g_memdup2(metric, sizeof(*metric));
		known->name = g_strdup(metric->name);
		known->unit = g_strdup(metric->unit);
		known->printed = NULL;
		g_ptr_array_add(known->counter ? row->counters : row->metrics,
				known);
		g_hash_table_insert(row->by_name, known->name, known);
	}
	if (known->better != metric->better)
		return lab_fail(
			error,
			"in case '%s', %s is said to be better both higher and lower",
			row->name, metric->name);
	/* Arms may run different workloads: let the title show it. */
	if (strcmp(known->unit, metric->unit) != 0) {
		g_free(known->unit);
		known->unit = g_strdup("units that differ between the arms");
	}
	known->headline |= metric->headline;
	known->bare |= !metric->printed;
	if (!known->printed)
		known->printed = g_strdup(metric->printed);
	return true;
}

bool row_convert(struct dataset *dataset, struct row *row,
		 const struct metric *metric, double *value, GError **error)
{
	struct metric *known = row_metric(row, metric->name);
	const char *from = metric->printed, *to = known ? known->printed : NULL;
	enum unit_match match;

	if (metric->among_guests != UNIT_EXACT)
		dataset_warn(
			dataset, "units_differ",
			"the guests of case '%s' gave %s in several units, and %s",
			row->name, metric->name,
			metric->among_guests == UNIT_ROUGH ?
				"bytes are taken in powers of 1000, though some programs mean 1024" :
				"it is added up as if those were one");
	if (!from || !to || !strcmp(from, to))
		return true;
	match = unit_convert(value, from, to);
	if (match == UNIT_CLASH)
		return lab_fail(
			error,
			"%s is in '%s' here and in '%s' before, which cannot be compared; make them cases",
			metric->name, from, to);
	if (match == UNIT_UNKNOWN)
		dataset_warn(
			dataset, "units_differ",
			"case '%s' has %s in '%s' and in '%s', and they are compared as if those were one unit",
			row->name, metric->name, to, from);
	else
		known->converted = true;
	if (match == UNIT_ROUGH)
		dataset_warn(
			dataset, "units_differ",
			"%s is turned into %s as bytes in powers of 1000, though some programs mean 1024",
			from, to);
	return true;
}

static void append(GHashTable *lists, const char *metric, const void *item,
		   size_t size)
{
	GArray *list = g_hash_table_lookup(lists, metric);

	if (!list) {
		list = g_array_new(FALSE, FALSE, size);
		g_hash_table_insert(lists, g_strdup(metric), list);
	}
	g_array_append_vals(list, item, 1);
}

bool row_add_value(struct row *row, struct group *group,
		   const struct metric *metric, double value,
		   struct origin origin, GError **error)
{
	if (!declare_metric(row, metric,
			    group->repeats->len ? DATASET_MAX_FIGURES :
						  DATASET_MAX_METRICS,
			    error))
		return false;
	append(group->values, metric->name, &value, sizeof(value));
	append(group->origins, metric->name, &origin, sizeof(origin));
	return true;
}

const struct repeat *group_first_good(const struct group *group)
{
	const struct repeat *repeat;

	for_each_item(repeat, group->repeats)
		if (!repeat->failure)
			return repeat;
	return NULL;
}

const GArray *group_values(const struct group *group, const char *metric)
{
	return g_hash_table_lookup(group->values, metric);
}

const struct origin *group_origins(const struct group *group,
				   const char *metric)
{
	const GArray *origins = g_hash_table_lookup(group->origins, metric);

	return origins ? (struct origin *)origins->data : NULL;
}

struct summary group_summary(const struct group *group, const char *metric)
{
	const GArray *values = group_values(group, metric);
	struct summary summary =
		values ? stats_summarize((double *)values->data, values->len) :
			 stats_summarize(NULL, 0);

	summary.untestable = group->under[CONDITION_INSTRUCTION_CLOCK];
	return summary;
}

bool group_runs(const struct group *group, enum kchase_workload_id workload)
{
	const struct part *part;
	GHashTableIter each;

	g_hash_table_iter_init(&each, group->parts);
	while (g_hash_table_iter_next(&each, NULL, (void **)&part))
		if (!part->load && part->workloads >> workload & 1)
			return true;
	return false;
}

struct summary part_summary(const struct group *group, const char *part,
			    const char *metric)
{
	g_autofree char *name = g_strconcat(part, metric, NULL);

	return group_summary(group, name);
}

bool group_never_stalled(const struct group *group, const char *part)
{
	return !group->paused && part_summary(group, part, "stalls").mean == 0;
}

unsigned int group_expected(const struct group *group, const char *metric)
{
	const GArray *values = group_values(group, metric);

	if (group->repeats->len)
		return values ? group->good : 0;
	/* In a CSV file, each metric has repeats of its own. */
	return (values ? values->len : 0) +
	       GPOINTER_TO_UINT(g_hash_table_lookup(group->absent, metric));
}

bool group_is_incomplete(const struct group *group, const char *metric)
{
	const GArray *values = group_values(group, metric);

	return (values ? values->len : 0) < group_expected(group, metric);
}

unsigned int row_count_headlines(const struct row *row)
{
	const struct metric *metric;
	unsigned int count = 0;

	for_each_item(metric, row->metrics)
		count += metric->headline;
	return count;
}
