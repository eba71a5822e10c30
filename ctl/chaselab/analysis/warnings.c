// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sources.h"
#include "util/text.h"

/* Guests supply some. One more than a dataset keeps, so that it says so. */
#define MAX_REMARKS (DATASET_MAX_WARNINGS + 1)
#define MAX_CHARS   600
#define MAX_NAMED   4

/* Repeats come one after another, so @last is enough to count each once. */
struct remark {
	json_object *warning;
	GHashTable *groups;
	const struct repeat *last;
	unsigned int repeats;
};

static void remark_free(void *data)
{
	struct remark *remark = data;

	g_hash_table_unref(remark->groups);
	json_object_put(remark->warning);
	g_free(remark);
}

GPtrArray *saved_warnings_new(void)
{
	return g_ptr_array_new_with_free_func(remark_free);
}

/*
 * Two of chasectl's warnings: every title says the first already, and samples
 * that left the guest's store had been streamed to the host by then.
 */
static bool is_moot(json_object *warning)
{
	return warning_is(warning, "emulated") ||
	       warning_is(warning, "dropped_samples");
}

/* Those that quote a measurement are one warning, of which the worst is told. */
static bool is_same(json_object *kept, json_object *warning, const char *text)
{
	if (json_get(kept, "size") && json_get(warning, "size"))
		return warning_is(kept, json_get_text(warning, "code", ""));
	return !strcmp(json_get_text(kept, "text", ""), text);
}

static struct remark *find_or_add(GPtrArray *remarks, json_object *warning)
{
	g_autofree char *text =
		text_excerpt(json_get_text(warning, "text", ""), MAX_CHARS);
	struct remark *remark;

	for_each_item(remark, remarks) {
		if (!is_same(remark->warning, warning, text))
			continue;
		if (json_get_number(warning, "size") >
		    json_get_number(remark->warning, "size")) {
			json_set_text(remark->warning, "text", text);
			json_set_ref(remark->warning, "size",
				     json_get(warning, "size"));
		}
		return remark;
	}
	if (remarks->len == MAX_REMARKS)
		return NULL;
	remark = g_new0(struct remark, 1);
	remark->warning = json_object_get(warning);
	json_set_text(warning, "text", text);
	remark->groups = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(remarks, remark);
	return remark;
}

void saved_warnings_add(GPtrArray *remarks, const struct group *group,
			const struct repeat *repeat, json_object *source)
{
	g_autoptr(json_object) warnings = warnings_load(source);
	size_t i;

	for (i = 0; i < json_count(warnings, ""); i++) {
		json_object *warning = json_at(warnings, "", i);
		struct remark *remark =
			is_moot(warning) ? NULL : find_or_add(remarks, warning);

		if (!remark || remark->last == repeat)
			continue;
		remark->last = repeat;
		remark->repeats++;
		g_hash_table_add(remark->groups, (void *)group);
	}
}

static char *name_groups(const struct remark *remark,
			 const struct dataset *dataset)
{
	GString *names = g_string_new(NULL);
	const struct row *row;
	unsigned int arm, count = 0;

	for_each_item(row, dataset->rows) {
		for (arm = 0; arm < row->groups->len; arm++) {
			g_autofree char *name = NULL;

			if (!g_hash_table_contains(remark->groups,
						   row->groups->pdata[arm]) ||
			    ++count > MAX_NAMED)
				continue;
			name = dataset_group_name(dataset, row, arm);
			g_string_append_printf(names, "%s%s",
					       count > 1 ? ", " : "", name);
		}
	}
	if (count > MAX_NAMED)
		g_string_append_printf(names, " and %u more",
				       count - MAX_NAMED);
	return g_string_free(names, FALSE);
}

void saved_warnings_tell(const GPtrArray *remarks, struct dataset *dataset)
{
	const struct remark *remark;

	for_each_item(remark, remarks) {
		g_autofree char *names = name_groups(remark, dataset);
		bool worst = remark->repeats > 1 &&
			     json_get(remark->warning, "size");
		g_autofree char *where =
			g_strdup_printf(" (%s%u of %u repeats, in %s)",
					worst ? "at worst; seen in " : "",
					remark->repeats, dataset->good, names);

		if (remark->repeats == dataset->good && !worst)
			*where = '\0';
		dataset_pass_warning(dataset, remark->warning, where);
	}
}
