// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "experiment/sections.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"

struct resolver {
	struct settings *settings;
	const struct section *const *layers;
	const char *path;
	GError **error;
};

const char *settings_value(const struct settings *settings, const char *name)
{
	return g_tree_lookup(settings->values, name);
}

static void set_value(struct settings *settings, const char *name,
		      const char *value)
{
	g_tree_replace(settings->values, g_strdup(name), g_strdup(value));
}

static void set_default(struct settings *settings, const char *name,
			const char *value)
{
	if (!settings_value(settings, name))
		set_value(settings, name, value);
}

/* The line that gave @key its value, or 0. */
static unsigned int line_of(const struct resolver *resolver, const char *key)
{
	int kind;

	for (kind = SECTION_KINDS - 1; kind >= 0; kind--) {
		const struct entry *entry =
			section_find(resolver->layers[kind], key);

		if (entry)
			return entry->line;
	}
	return 0;
}

static bool check_overlap(const struct resolver *resolver)
{
	const struct section *row = resolver->layers[SECTION_CASE];
	const struct section *arm = resolver->layers[SECTION_ARM];
	const struct entry *entry;

	for_each_item(entry, arm->entries) {
		const struct entry *other = section_find(row, entry->key);

		if (!other)
			other = section_find(row, entry->setting->rival);
		if (other)
			return lab_fail_at(
				resolver->error, resolver->path, entry->line,
				"arm '%s' sets %s, and case '%s' sets %s on line %u; only one of them may",
				arm->name, entry->key, row->name, other->key,
				other->line);
	}
	return true;
}

static void apply_layer(struct settings *settings, const struct section *layer)
{
	const struct entry *entry;

	/* A job takes the place of a command, and of how that was measured. */
	if (section_find(layer, "job") && settings_value(settings, "command")) {
		g_tree_remove(settings->values, "metric");
		g_tree_remove(settings->values, "better");
	}
	for_each_item(entry, layer->entries) {
		if (entry->setting->rival)
			g_tree_remove(settings->values, entry->setting->rival);
		if (*entry->value)
			set_value(settings, entry->key, entry->value);
		else
			g_tree_remove(settings->values, entry->key);
	}
}

static bool check_job(const struct resolver *resolver)
{
	static const char *const unused[] = { "metric", "better" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(unused); i++) {
		/* [experiment] may hold them for the cases with a command. */
		if (section_find(resolver->layers[SECTION_EXPERIMENT],
				 unused[i]) &&
		    !section_find(resolver->layers[SECTION_EXPERIMENT], "job"))
			g_tree_remove(resolver->settings->values, unused[i]);
		if (settings_value(resolver->settings, unused[i]))
			return lab_fail_at(
				resolver->error, resolver->path,
				line_of(resolver, unused[i]),
				"%s goes with a command; a job has its own metrics",
				unused[i]);
	}
	return true;
}

static bool check_work(const struct resolver *resolver)
{
	const struct section *const *layers = resolver->layers;
	struct settings *settings = resolver->settings;

	if (settings_value(settings, "job"))
		return check_job(resolver);
	if (!settings_value(settings, "command"))
		return lab_fail_at(
			resolver->error, resolver->path,
			layers[SECTION_EXPERIMENT]->line,
			"case '%s', arm '%s' has no work: set job or command",
			layers[SECTION_CASE]->name, layers[SECTION_ARM]->name);

	if (settings_value(settings, "metric")) {
		set_default(settings, "better", "higher");
		return true;
	}
	set_default(settings, "better", "lower");
	if (!strcmp(settings_value(settings, "better"), "higher"))
		return lab_fail_at(
			resolver->error, resolver->path,
			line_of(resolver, "better"),
			"better = higher needs a metric; without one, the result is the seconds taken");
	return true;
}

static gboolean store_value(void *key, void *value, void *data)
{
	const struct setting *setting = setting_find(key);
	struct host_setting change = { key, value };
	struct settings *settings = data;

	if (setting->offset == SETTING_ON_HOST)
		g_array_append_val(settings->host, change);
	else
		setting_store(setting, value, settings);
	return FALSE;
}

static void settings_init(struct settings *settings, const char *folder)
{
	settings->values = g_tree_new_full(text_compare, NULL, g_free, g_free);
	settings->host = g_array_new(FALSE, FALSE, sizeof(struct host_setting));
	settings->folder = g_strdup(folder);
}

json_object *settings_save(const struct settings *settings)
{
	json_object *values = json_object_new_object();
	GTreeNode *node = g_tree_node_first(settings->values);

	for (; node; node = g_tree_node_next(node))
		json_set_text(values, g_tree_node_key(node),
			      g_tree_node_value(node));
	return values;
}

bool settings_load(struct settings *settings, json_object *values,
		   const char *folder, GError **error)
{
	settings_init(settings, folder);
	json_object_object_foreach(values, name, value) {
		if (!setting_find(name))
			return lab_fail(error, "unknown setting '%s'", name);
		set_value(settings, name, json_get_text(value, "", ""));
	}
	g_tree_foreach(settings->values, store_value, settings);
	return true;
}

bool settings_resolve(struct settings *settings,
		      const struct section *const layers[SECTION_KINDS],
		      const char *path, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *folder = g_path_get_dirname(absolute);
	struct resolver resolver = { settings, layers, path, error };
	const struct setting *setting;
	unsigned int kind;

	settings_init(settings, folder);
	if (!check_overlap(&resolver))
		return false;

	for (setting = setting_table; setting->name; setting++)
		if (setting->fallback)
			set_value(settings, setting->name, setting->fallback);
	for (kind = 0; kind < SECTION_KINDS; kind++)
		apply_layer(settings, layers[kind]);
	set_default(settings, "warmup", settings_value(settings, "interval"));
	if (!check_work(&resolver))
		return false;
	g_tree_foreach(settings->values, store_value, settings);

	if (settings->job && settings->duration_ns < settings->interval_ns)
		return lab_fail_at(
			error, path,
			MAX(line_of(&resolver, "duration"),
			    line_of(&resolver, "interval")),
			"duration (%s) is shorter than interval (%s)",
			settings_value(settings, "duration"),
			settings_value(settings, "interval"));
	return true;
}

void settings_clear(struct settings *settings)
{
	const struct setting *setting;

	for (setting = setting_table; setting->name; setting++)
		if (setting->offset != SETTING_ON_HOST)
			setting_release(setting, settings);
	g_clear_pointer(&settings->host, g_array_unref);
	g_clear_pointer(&settings->values, g_tree_unref);
	g_clear_pointer(&settings->folder, g_free);
}

unsigned int settings_guests(const struct settings *settings,
			     unsigned int host_cpus, GError **error)
{
	double guests;

	if (settings->guests)
		return (unsigned int)settings->guests;
	if (CPU_COUNT(&settings->host_cpus))
		host_cpus = CPU_COUNT(&settings->host_cpus);

	/* Rounding would put the name of one load on the result of another. */
	guests = settings->overcommit * host_cpus / (double)settings->vcpus;
	if (fabs(guests - round(guests)) < 1e-6 && guests > 0.5 &&
	    guests <= SETTINGS_MAX_GUESTS)
		return (unsigned int)lround(guests);
	lab_fail(
		error,
		"overcommit = %s of %u host CPUs makes %g guests of %llu vCPUs, and must make a whole number up to %d; change host_cpus or vcpus, or set guests",
		settings_value(settings, "overcommit"), host_cpus, guests,
		settings->vcpus, SETTINGS_MAX_GUESTS);
	return 0;
}
