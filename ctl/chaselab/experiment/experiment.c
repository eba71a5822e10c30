// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/experiment.h"
#include "experiment/sections.h"
#include "util/error.h"
#include "util/file.h"

static char **section_names(const GPtrArray *sections)
{
	char **names = g_new0(char *, sections->len + 1);
	unsigned int i;

	for (i = 0; i < sections->len; i++) {
		const struct section *section = sections->pdata[i];

		names[i] = g_strdup(section->name);
	}
	return names;
}

/* What the arms of a case must have in common. */
static const char *result_of(const struct settings *settings)
{
	if (settings->job)
		return "a job";
	if (!settings->metric)
		return "a command's seconds";
	return settings->better == BETTER_LOWER ?
		       "a metric with better = lower" :
		       "a metric with better = higher";
}

/* The entry of either arm that makes their results differ, or NULL. */
static const struct entry *find_culprit(const struct section *const arms[2],
					const struct settings *base,
					const struct settings *other)
{
	const char *key = "better";
	const struct entry *entry;

	if (!base->job != !other->job) {
		entry = section_find(arms[1], other->job ? "job" : "command");
		return entry ?:
			       section_find(arms[0],
					    base->job ? "job" : "command");
	}
	if (!base->metric != !other->metric)
		key = "metric";
	return section_find(arms[1], key) ?: section_find(arms[0], key);
}

static bool check_comparable(const struct experiment *experiment,
			     const struct sections *sections,
			     const struct cell *cell, GError **error)
{
	const struct cell *base = cell - cell->arm_index;
	const struct section *const arms[2] = {
		sections->of[SECTION_ARM]->pdata[0],
		sections->of[SECTION_ARM]->pdata[cell->arm_index],
	};
	const struct entry *culprit;

	if (!strcmp(result_of(&base->settings), result_of(&cell->settings)))
		return true;
	culprit = find_culprit(arms, &base->settings, &cell->settings);
	return lab_fail_at(
		error, experiment->path,
		culprit ? culprit->line : arms[1]->line,
		"in case '%s', arm '%s' measures %s and arm '%s' %s, which cannot be compared; make them cases",
		cell->case_name, base->arm_name, result_of(&base->settings),
		cell->arm_name, result_of(&cell->settings));
}

static bool resolve_cells(struct experiment *experiment,
			  const struct sections *sections, GError **error)
{
	unsigned int i;

	experiment->cases = section_names(sections->of[SECTION_CASE]);
	experiment->arms = section_names(sections->of[SECTION_ARM]);
	experiment->case_count = sections->of[SECTION_CASE]->len;
	experiment->arm_count = sections->of[SECTION_ARM]->len;
	experiment->cell_count = experiment->case_count * experiment->arm_count;
	experiment->cells = g_new0(struct cell, experiment->cell_count);

	for (i = 0; i < experiment->cell_count; i++) {
		unsigned int row = i / experiment->arm_count;
		unsigned int arm = i % experiment->arm_count;
		const struct section *const layers[SECTION_KINDS] = {
			sections->of[SECTION_EXPERIMENT]->pdata[0],
			sections->of[SECTION_CASE]->pdata[row],
			sections->of[SECTION_ARM]->pdata[arm],
		};
		struct cell *cell = &experiment->cells[i];

		cell->case_index = row;
		cell->arm_index = arm;
		cell->case_name = experiment->cases[row];
		cell->arm_name = experiment->arms[arm];
		if (!settings_resolve(&cell->settings, layers, experiment->path,
				      error) ||
		    !check_comparable(experiment, sections, cell, error))
			return false;
	}
	return true;
}

static char *name_from_path(const char *path)
{
	char *name = g_filename_display_basename(path);
	char *extension = strrchr(name, '.');

	if (extension && extension != name)
		*extension = '\0';
	return name;
}

struct experiment *experiment_parse(const char *path, const char *data,
				    size_t size, GError **error)
{
	g_autoptr(experiment_t) experiment = g_new0(struct experiment, 1);
	struct sections sections = {};
	bool ok;

	experiment->path = g_strdup(path);
	experiment->name = name_from_path(path);
	experiment->text = file_decode(path, data, size, error);
	ok = experiment->text &&
	     sections_parse(&sections, path, experiment->text, error) &&
	     resolve_cells(experiment, &sections, error);
	sections_clear(&sections);
	return ok ? g_steal_pointer(&experiment) : NULL;
}

struct experiment *experiment_load(const char *path, GError **error)
{
	size_t size = 0;
	g_autofree char *data =
		file_read(path, EXPERIMENT_MAX_BYTES, &size, error);

	return data ? experiment_parse(path, data, size, error) : NULL;
}

void experiment_free(struct experiment *experiment)
{
	unsigned int i;

	if (!experiment)
		return;
	for (i = 0; i < experiment->cell_count; i++)
		settings_clear(&experiment->cells[i].settings);
	g_free(experiment->cells);
	g_strfreev(experiment->cases);
	g_strfreev(experiment->arms);
	g_free(experiment->text);
	g_free(experiment->name);
	g_free(experiment->path);
	g_free(experiment);
}
