// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/warnings.h"
#include "util/text.h"

/* Guests supply some. One more than a dataset keeps, so that it says so. */
#define MAX_REMARKS (DATASET_MAX_WARNINGS + 1)
#define MAX_CHARS   600
#define MAX_NAMED   4

/* Repeats come one after another, so @last is enough to count each once. */
struct remark {
	char *text;
	GHashTable *groups;
	const struct repeat *last;
	unsigned int repeats;
};

static void remark_free(void *data)
{
	struct remark *remark = data;

	g_hash_table_unref(remark->groups);
	g_free(remark->text);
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
static bool is_moot(const char *text)
{
	return g_str_has_prefix(text, "this machine is emulated") ||
	       g_pattern_match_simple("the oldest * samples were dropped*",
				      text);
}

static struct remark *find_or_add(GPtrArray *remarks, const char *raw)
{
	g_autofree char *text = text_excerpt(raw, MAX_CHARS);
	struct remark *remark;
	unsigned int i;

	for (i = 0; i < remarks->len; i++) {
		remark = remarks->pdata[i];
		if (!strcmp(remark->text, text))
			return remark;
	}
	if (remarks->len == MAX_REMARKS)
		return NULL;
	remark = g_new0(struct remark, 1);
	remark->text = g_steal_pointer(&text);
	remark->groups = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(remarks, remark);
	return remark;
}

void saved_warnings_add(GPtrArray *remarks, const struct group *group,
			const struct repeat *repeat, json_object *source)
{
	size_t i;

	for (i = 0; i < json_count(source, "warnings"); i++) {
		const char *text =
			json_get_text(json_at(source, "warnings", i), "", "?");
		struct remark *remark =
			is_moot(text) ? NULL : find_or_add(remarks, text);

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
	unsigned int i, arm, count = 0;

	for (i = 0; i < dataset->rows->len; i++) {
		const struct row *row = dataset->rows->pdata[i];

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
	unsigned int i;

	for (i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];
		g_autofree char *names = name_groups(remark, dataset);

		if (remark->repeats == dataset->good)
			dataset_warn(dataset, "%s", remark->text);
		else
			dataset_warn(dataset, "%s (%u of %u repeats, in %s)",
				     remark->text, remark->repeats,
				     dataset->good, names);
	}
}
