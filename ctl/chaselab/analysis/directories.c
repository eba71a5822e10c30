// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills a dataset from results directories. */
#include "analysis/facts.h"
#include "analysis/figures.h"
#include "analysis/losses.h"
#include "analysis/profile.h"
#include "analysis/sources.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/text.h"

/* Which names the directories give to the table. */
enum layout {
	LAYOUT_ONE_DIRECTORY,
	/* Each directory is an arm; the arms that they share become cases. */
	LAYOUT_SAME_ARMS,
	/* The same, and they share their only case, whose name says nothing. */
	LAYOUT_SAME_ARMS_AND_CASE,
	/* Each arm of each directory is an arm. */
	LAYOUT_OTHER_ARMS,
};

struct place {
	struct dataset *dataset;
	GPtrArray *warnings;
	GHashTable *starts; /* when a repeat began, to its directory */
	struct row *row;
	struct group *group;
	const struct repeat *repeat;
};

static void pass_warnings(const struct place *place, json_object *source)
{
	saved_warnings_add(place->warnings, place->group, place->repeat,
			   source);
}

static void add_profile(const struct place *place, const struct repeat *repeat,
			const struct profile_context *context)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_object) profile = repeat_read_profile(repeat, &error);

	if (!profile) {
		if (!repeat_warns(repeat, "no_profile"))
			dataset_warn(place->dataset, "no_profile", "%s",
				     error->message);
		return;
	}
	profile_sum_add(&place->group->profile, profile, context);
	pass_warnings(place, profile);
}

static void add_trace(const struct place *place, const struct repeat *repeat)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_object) trace = repeat_read_trace(repeat, &error);

	if (trace)
		losses_add(&place->group->losses, trace, repeat);
	else if (!repeat_warns(repeat, "no_trace"))
		dataset_warn(place->dataset, "no_trace", "%s", error->message);
}

/* A fact that only some repeats' hosts have is a difference too. */
static void note_host(struct group *group, json_object *host)
{
	g_autoptr(GTree) own = facts_new();

	facts_add(own, "host", host);
	if (group->good) {
		facts_pad(own, group->facts, "host.");
		facts_pad(group->facts, own, "host.");
	}
	facts_merge(group->facts, own);
}

/* A copy from another run's directory has the right names, but an old start. */
static void note_start(const struct place *place, const struct repeat *repeat)
{
	const char *started = json_get_text(repeat->record, "started", NULL);
	const char *twin;
	char *key;

	if (!started)
		return;
	key = g_strdup_printf("%s %llu", started,
			      json_get_u64(repeat->record, "window.start_ns",
					   0));
	twin = g_hash_table_lookup(place->starts, key);
	if (twin)
		dataset_warn(
			place->dataset, "copied_repeat",
			"%s and %s began at the same nanosecond: one is a copy, and both are counted",
			twin, repeat->directory);
	g_hash_table_insert(place->starts, key, repeat->directory);
}

static void note_repeat(const struct place *place, const struct repeat *repeat)
{
	struct group *group = place->group;
	bool under[CONDITIONS];
	unsigned int i;

	for (i = 0; i < CONDITIONS; i++)
		under[i] =
			json_get_bool(repeat->record, condition_names[i].key);
	note_start(place, repeat);
	note_host(group, json_get(repeat->record, "host"));
	facts_add(group->facts, "fleet.guests",
		  json_get(repeat->record, "guests"));
	facts_add(group->facts, "fleet.network",
		  json_get(repeat->record, "network"));
	pass_warnings(place, repeat->record);
	for (i = 0; i < repeat->guests; i++) {
		g_autoptr(json_object) guest =
			repeat_read_guest(repeat, i, NULL);

		group_note_guest(place->dataset, group, guest);
		pass_warnings(place, json_get(guest, "stats"));
		group->paused |= json_get_number(guest, "clock.stood_ns") > 0;
		/* KVM, on an emulated host of the user's own making. */
		if (!under[CONDITION_NESTED] &&
		    json_get_bool(guest, "stats.environment.emulated"))
			under[CONDITION_EMULATED] = true;
	}

	group->paused |= repeat_warns(repeat, "guest_paused");
	group->good++;
	place->dataset->good++;
	place->dataset->most_good = MAX(place->dataset->most_good, group->good);
	for (i = 0; i < CONDITIONS; i++) {
		group->under[i] += under[i];
		place->dataset->under[i] += under[i];
	}
}

static bool add_repeat(const struct place *place, struct repeat *repeat,
		       GError **error)
{
	struct profile_context context;
	g_autoptr(GArray) figures =
		figures_measure(repeat, place->group->settings, &context);
	g_autoptr(GError) clash = NULL;
	struct figure_value *figure;

	g_ptr_array_add(place->group->repeats, repeat);
	if (!figures)
		return true;
	for_each_element(figure, figures) {
		if (!row_convert(place->dataset, place->row, &figure->metric,
				 &figure->value, &clash)) {
			repeat->failure = g_strdup(clash->message);
			return true;
		}
	}
	note_repeat(place, repeat);
	if (json_get_bool(repeat->record, "profiled"))
		add_profile(place, repeat, &context);
	if (json_get_bool(repeat->record, "traced"))
		add_trace(place, repeat);
	for_each_element(figure, figures)
		if (!row_add_value(place->row, place->group, &figure->metric,
				   figure->value,
				   (struct origin){ repeat->index, 0 }, error))
			return false;
	return true;
}

/* Either may be NULL. */
static char *join_names(const char *outer, const char *inner)
{
	g_autofree char *joined = NULL;

	if (!outer || !inner)
		return text_one_line(outer ?: inner);
	joined = g_strconcat(outer, "/", inner, NULL);
	return text_one_line(joined);
}

static void note_parties(struct dataset *dataset, json_object *settings)
{
	g_auto(GStrv) names = settings_saved_groups(settings);
	char **name;

	for (name = names; *name; name++) {
		g_autofree char *safe =
			text_excerpt(*name, EXPERIMENT_MAX_NAME);

		argv_add_once(dataset->parties, "%s", safe);
	}
}

static bool place_cell(struct place *place, const struct results *results,
		       unsigned int cell, const char *label, enum layout layout,
		       GError **error)
{
	unsigned int row = cell / results->arm_count;
	unsigned int column = cell % results->arm_count;
	const char *name = results_case(results, row);
	const char *arm = results_arm(results, column);
	g_autofree char *case_name = NULL, *arm_name = NULL;
	bool several = results->arm_count > 1;
	bool shared = layout == LAYOUT_SAME_ARMS ||
		      layout == LAYOUT_SAME_ARMS_AND_CASE;

	if (several && shared) {
		if (layout == LAYOUT_SAME_ARMS_AND_CASE)
			name = NULL;
		case_name = join_names(name, arm);
		arm_name = join_names(label, NULL);
	} else {
		case_name = join_names(name, NULL);
		arm_name = join_names(label, several || !label ? arm : NULL);
	}
	place->group = dataset_place(place->dataset, case_name, arm_name,
				     &place->row, error);
	if (!place->group)
		return false;
	if (place->group->settings)
		return lab_fail(error, "%s: case '%s', arm '%s' comes twice",
				results->dir, case_name, arm_name);
	place->group->planned = results_planned(results, row, column);
	place->group->settings =
		json_get(results_cell(results, row, column), "settings");
	facts_add(place->group->facts, "setting", place->group->settings);
	place->group->looks = looks_of(place->group->settings);
	/* Against another directory, it has not been looked at before. */
	if (layout != LAYOUT_ONE_DIRECTORY && place->group->looks.least) {
		place->group->looks.least = 0;
		place->group->planned = 0;
	}
	note_parties(place->dataset, place->group->settings);
	return true;
}

static bool add_directory(struct place *place, const struct results *results,
			  const char *label, enum layout layout, GError **error)
{
	unsigned int cell, next = 0;

	for (cell = 0; cell < results->case_count * results->arm_count;
	     cell++) {
		if (!place_cell(place, results, cell, label, layout, error))
			return false;
		for (; next < results->repeats->len; next++) {
			struct repeat *repeat = results->repeats->pdata[next];

			if (repeat->case_index * results->arm_count +
				    repeat->arm_index !=
			    cell)
				break;
			place->repeat = repeat;
			if (!add_repeat(place, repeat, error))
				return false;
		}
	}
	return true;
}

static enum layout choose_layout(const GPtrArray *directories)
{
	const struct results *first = directories->pdata[0];
	bool one_case = first->case_count == 1;
	unsigned int i;

	for (i = 1; i < directories->len; i++) {
		const struct results *other = directories->pdata[i];

		if (!json_object_equal(json_get(first->index, "arms"),
				       json_get(other->index, "arms")))
			return LAYOUT_OTHER_ARMS;
		if (!json_object_equal(json_get(first->index, "cases"),
				       json_get(other->index, "cases")))
			one_case = false;
	}
	if (directories->len == 1)
		return LAYOUT_ONE_DIRECTORY;
	return one_case ? LAYOUT_SAME_ARMS_AND_CASE : LAYOUT_SAME_ARMS;
}

static char *short_name(const char *dir)
{
	g_autofree char *absolute = g_canonicalize_filename(dir, NULL);

	return g_path_get_basename(absolute);
}

/* A directory's last name, or its path as given if another has that name too. */
static char *directory_label(const char *const *dirs, size_t count,
			     size_t index)
{
	g_autofree char *name = short_name(dirs[index]);
	size_t i;

	for (i = 0; i < count; i++) {
		g_autofree char *other = short_name(dirs[i]);

		if (i != index && !strcmp(name, other))
			return g_strdup(dirs[index]);
	}
	return g_steal_pointer(&name);
}

struct dataset *dataset_from_directories(const char *const *dirs, size_t count,
					 GError **error)
{
	g_autoptr(dataset_t) dataset = dataset_new(NULL);
	g_autoptr(GPtrArray) warnings = saved_warnings_new();
	g_autoptr(GHashTable) starts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct place place = { .dataset = dataset,
			       .warnings = warnings,
			       .starts = starts };
	enum layout layout;
	size_t i;

	for (i = 0; i < count; i++) {
		struct results *results = results_read(dirs[i], error);

		if (!results)
			return NULL;
		g_ptr_array_add(dataset->directories, results);
		if (!dataset->title)
			dataset->title =
				text_excerpt(json_get_text(results->index,
							   "name", "results"),
					     NAME_MAX);
	}
	layout = choose_layout(dataset->directories);
	for (i = 0; i < count; i++) {
		g_autofree char *label =
			count > 1 ? directory_label(dirs, count, i) : NULL;

		if (!add_directory(&place, dataset->directories->pdata[i],
				   label, layout, error))
			return NULL;
	}
	for (i = 0; i < dataset->rows->len; i++)
		row_choose_pairing(dataset->rows->pdata[i]);
	saved_warnings_tell(warnings, dataset);
	dataset_check(dataset);
	return g_steal_pointer(&dataset);
}
