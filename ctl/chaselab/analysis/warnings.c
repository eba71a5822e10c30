// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sources.h"
#include "util/text.h"

/* Guests supply some. One more than a dataset keeps, so that it says so. */
#define MAX_KEPT  (DATASET_MAX_WARNINGS + 1)
#define MAX_CHARS 600
#define MAX_NAMED 4

/* Repeats come one after another, so @last is enough to count each once. */
struct saved_warning {
	json_object *warning;
	GHashTable *groups;
	const struct repeat *last;
	unsigned int repeats;
};

static void saved_warning_free(void *data)
{
	struct saved_warning *saved = data;

	g_hash_table_unref(saved->groups);
	json_object_put(saved->warning);
	g_free(saved);
}

GPtrArray *saved_warnings_new(void)
{
	return g_ptr_array_new_with_free_func(saved_warning_free);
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

static struct saved_warning *find_or_add(GPtrArray *all, json_object *warning)
{
	g_autofree char *text =
		text_excerpt(json_get_text(warning, "text", ""), MAX_CHARS);
	struct saved_warning *saved;

	for_each_item(saved, all) {
		if (!is_same(saved->warning, warning, text))
			continue;
		if (json_get_number(warning, "size") >
		    json_get_number(saved->warning, "size")) {
			json_set_text(saved->warning, "text", text);
			json_set_ref(saved->warning, "size",
				     json_get(warning, "size"));
		}
		return saved;
	}
	if (all->len == MAX_KEPT)
		return NULL;
	saved = g_new0(struct saved_warning, 1);
	saved->warning = json_object_get(warning);
	json_set_text(warning, "text", text);
	saved->groups = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(all, saved);
	return saved;
}

void saved_warnings_add(GPtrArray *all, const struct group *group,
			const struct repeat *repeat, json_object *source)
{
	g_autoptr(json_object) warnings = warnings_load(source);
	size_t i;

	for (i = 0; i < json_count(warnings, ""); i++) {
		json_object *warning = json_at(warnings, "", i);
		struct saved_warning *saved =
			is_moot(warning) ? NULL : find_or_add(all, warning);

		if (!saved || saved->last == repeat)
			continue;
		saved->last = repeat;
		saved->repeats++;
		g_hash_table_add(saved->groups, (void *)group);
	}
}

static char *name_groups(const struct saved_warning *saved,
			 const struct dataset *dataset)
{
	GString *names = g_string_new(NULL);
	const struct row *row;
	unsigned int arm, count = 0;

	for_each_item(row, dataset->rows) {
		for (arm = 0; arm < row->groups->len; arm++) {
			g_autofree char *name = NULL;

			if (!g_hash_table_contains(saved->groups,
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

void saved_warnings_tell(const GPtrArray *all, struct dataset *dataset)
{
	const struct saved_warning *saved;

	for_each_item(saved, all) {
		g_autofree char *names = name_groups(saved, dataset);
		bool worst = saved->repeats > 1 &&
			     json_get(saved->warning, "size");
		g_autofree char *where =
			g_strdup_printf(" (%s%u of %u repeats, in %s)",
					worst ? "at worst; seen in " : "",
					saved->repeats, dataset->good, names);

		if (saved->repeats == dataset->good && !worst)
			*where = '\0';
		dataset_pass_warning(dataset, saved->warning, where);
	}
}
