// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/event.h"
#include "run/host/cgroups.h"
#include "run/host/ftrace.h"
#include "run/host/hugetlb.h"
#include "run/host/knobs.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/error.h"

static const struct knob *const knobs[] = {
	&thp_knob,	 &lru_gen_knob, &swap_knob,
	&parameter_knob, &file_knob,	&sched_features_knob,
};

static const struct knob *find(const char *name, GError **error)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(knobs); i++)
		if (g_regex_match_simple(knobs[i]->names, name, 0, 0))
			return knobs[i];
	return lab_null(error, "this version has no way to set it");
}

static struct knob_use use_at(const struct settings *settings,
			      unsigned int index)
{
	const struct host_setting *setting =
		&g_array_index(settings->host, struct host_setting, index);

	return (struct knob_use){ .name = setting->name,
				  .value = setting->value,
				  .settings = settings };
}

bool knob_check(const char *name, const char *value,
		const struct settings *settings, GError **error)
{
	const struct knob_use use = { .name = name,
				      .value = value,
				      .settings = settings };
	const struct knob *knob = find(name, error);

	return knob && knob->check(&use, error);
}

/* Under running guests no module can be reloaded, so a parameter is a file. */
static char *live_name(const struct host_setting *setting)
{
	struct param param;

	if (!param_resolve(setting, &param))
		return g_strdup(setting->name);
	return g_strdup_printf("file./sys/module/%s/parameters/%s",
			       param.module, param.name);
}

bool knobs_name_file(const struct settings *settings, const char *path)
{
	const struct host_setting *setting;

	for_each_element(setting, settings->host) {
		g_autofree char *name = live_name(setting);

		if (g_str_has_prefix(name, "file.") &&
		    !strcmp(name + strlen("file."), path))
			return true;
	}
	return false;
}

static void check_events(const struct settings *settings, GPtrArray *problems)
{
	const struct event *event;

	for_each_element(event, settings->events) {
		g_autoptr(GError) error = NULL;
		g_autofree char *name = NULL;

		if (!event_sets_host(event))
			continue;
		name = live_name(
			&(struct host_setting){ event->name, event->value });
		if (!knob_check(name, event->value, settings, &error))
			argv_add_once(problems, "%s: %s", event->text,
				      error->message);
	}
}

void knobs_check(const struct settings *settings, knob_filter *other,
		 GPtrArray *problems)
{
	const struct host_setting *setting;
	g_autoptr(GError) lack = NULL;

	for_each_element(setting, settings->host) {
		g_autoptr(GError) error = NULL;

		if (other ? !other(setting, &error) :
			    !knob_check(setting->name, setting->value, settings,
					&error))
			argv_add_once(problems, "%s: %s", setting->name,
				      error->message);
	}
	if (other)
		return;
	check_events(settings, problems);
	cgroups_check_limits(settings, problems);
	if (!hugetlb_check(settings, &lack))
		argv_add_once(problems, "hugepages: %s", lack->message);
}

bool knobs_apply(const struct settings *settings, struct journal *journal,
		 json_object *warnings, GError **error)
{
	unsigned int count = settings->host->len, i;
	g_autofree struct knob_use *uses = g_new0(struct knob_use, count);
	bool ok = true;

	for (i = 0; i < count; i++) {
		uses[i] = use_at(settings, i);
		uses[i].journal = journal;
		uses[i].warnings = warnings;
	}
	/* One change can undo another, so reading back has a pass of its own. */
	for (i = 0; ok && i < 2 * count; i++) {
		struct knob_use *use = &uses[i < count ? i : i - count];
		const struct knob *knob = find(use->name, error);

		ok = knob && (i < count ? knob->apply(use, error) :
					  knob->read_back(use, error));
		if (!ok)
			g_prefix_error(error, "%s = %s: ", use->name,
				       use->value);
	}
	for (i = 0; i < count; i++)
		g_free(uses[i].target);
	return ok;
}

bool knob_change(const struct host_setting *setting,
		 const struct settings *settings, struct journal *journal,
		 json_object *warnings, GError **error)
{
	g_autofree char *name = live_name(setting);
	struct knob_use use = { name,	 setting->value, settings,
				journal, warnings,	 NULL };
	const struct knob *knob = find(name, error);
	bool ok = knob && knob->apply(&use, error) &&
		  knob->read_back(&use, error);

	g_free(use.target);
	return ok;
}

void knobs_explain(const struct settings *settings, GPtrArray *changes)
{
	unsigned int i;

	for (i = 0; i < settings->host->len; i++) {
		const struct knob_use use = use_at(settings, i);
		const struct knob *knob = find(use.name, NULL);

		if (knob && knob->explain)
			g_ptr_array_add(changes, knob->explain(&use));
		else
			argv_add(changes, "set %s to %s", use.name, use.value);
	}
	cgroups_explain_limits(settings, changes);
}

void knobs_describe(json_object *state)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(knobs); i++)
		if (knobs[i]->describe)
			knobs[i]->describe(state);
}

static const struct undo *undo_of(const struct undo *list, const char *kind)
{
	for (; list && list->kind; list++)
		if (!strcmp(list->kind, kind))
			return list;
	return NULL;
}

bool knobs_undo(const struct change *change, GError **error)
{
	const struct undo *undo = undo_of(cgroups_undo, change->kind) ?:
					  undo_of(ftrace_undo, change->kind);
	size_t i;

	for (i = 0; !undo && i < ARRAY_SIZE(knobs); i++)
		undo = undo_of(knobs[i]->undo, change->kind);
	if (undo)
		return undo->run(change, error);
	return lab_fail(error, "this version cannot undo a change of kind '%s'",
			change->kind);
}
