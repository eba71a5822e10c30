// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/mains.h"
#include "compare/analysis/metric.h"
#include "util/error.h"
#include "util/text.h"

/* Whether @name, with no group's name before it, is a metric of @group. */
static bool is_of_group(const struct settings *group, const char *name)
{
	g_autofree char *bare =
		text_first_match(name, "^(?:job\\d+\\.)?(?:event\\d+\\.)?(.*)");
	const struct named_metric *metric;

	for_each_element(metric, group->metrics)
		if (!strcmp(name, metric->name ?: "value"))
			return true;
	/* Its lines are the guest's to name, and are checked in the results. */
	return settings_survey(group) || metric_may_exist(bare ?: "");
}

static bool is_of_cell(const struct settings *cell, const char *name)
{
	const struct settings *group;

	for_each_group(group, cell) {
		const char *prefix =
			group->name ? text_intern("%s.", group->name) : "";

		if (is_of_group(group, name + (g_str_has_prefix(name, prefix) ?
						       strlen(prefix) :
						       0)))
			return true;
	}
	return false;
}

bool mains_check(const struct experiment *experiment, GError **error)
{
	const struct cell *cell;
	char **name;

	for_each_cell(cell, experiment) {
		const char *given = settings_value(&cell->settings, "main");
		g_auto(GStrv) names = given ? settings_split_names(given) :
					      NULL;

		if (g_strcmp0(given,
			      settings_value(&(cell - cell->arm_index)->settings,
					     "main")))
			return lab_fail(
				error,
				"%s: main must be the same in all arms of case '%s'",
				experiment->path, cell->case_name);
		for (name = names; name && *name; name++) {
			const char *nearest = metric_nearest(*name);

			if (!is_of_cell(&cell->settings, *name))
				return lab_fail(
					error,
					"%s: main names '%s', which is no metric of case '%s'%s%s",
					experiment->path, *name,
					cell->case_name,
					nearest ? "; the nearest is " : "",
					nearest ?: "");
		}
	}
	return true;
}
