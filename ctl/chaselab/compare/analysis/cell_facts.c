// SPDX-License-Identifier: GPL-2.0-or-later
/* What a cell's settings and its guests' records say of its jobs and circumstances. */

#include "compare/analysis/facts.h"
#include "compare/analysis/privacy.h"
#include "compare/analysis/sources.h"
#include "experiment/sections.h"
#include "lib/human.h"
#include "util/text.h"

/* Where bisect has built a commit. */
#define TREE "var.tree"

#define MAX_FINDINGS 32

static void note_job(struct cell_data *cell, const struct saved_group *group,
		     const struct job_stats *job, unsigned int index)
{
	const char *name = text_lasting(group ? group->name : "");
	const struct job_data fresh = { job_prefix(name, index), name, index,
					job->id, .load = group && group->load };
	GArray *all = cell->row->dataset->jobs;
	const struct kchase_figure *own;

	if (!jobs_find(cell->jobs, fresh.prefix))
		g_array_append_val(cell->jobs, fresh);
	if (!jobs_find(all, fresh.prefix))
		g_array_append_val(all, fresh);
	tail_add(&jobs_find(cell->jobs, fresh.prefix)->tail, job);
	distances_add(&jobs_find(cell->jobs, fresh.prefix)->distances, job);
	for_each_own_figure(own, job)
		if (own->method && !isnan(job_own(job, own)))
			facts_add_text(cell->facts,
				       text_intern("method.%s%s", fresh.prefix,
						   own->field.name),
				       text_intern("%g", job_own(job, own)));
}

/* It may have been left to each machine. */
static void note_size(struct cell_data *cell, const char *prefix,
		      const struct job_stats *job)
{
	double bytes = json_get_number(job->knobs, "size");

	if (job->given_knobs && bytes > 0)
		facts_add_text(cell->facts, text_intern("guest.%ssize", prefix),
			       human_size(bytes).text);
}

static void note_findings(struct cell_data *cell, const struct run_stats *stats)
{
	const struct finding *found;

	cell->surveys += !!stats->survey.workload;
	for_each_element(found, stats->findings) {
		const struct cell_finding first = { text_lasting(found->code),
						    text_lasting(found->text),
						    1 };
		struct cell_finding *each, *same = NULL;

		for_each_element(each, cell->findings)
			if (each->code == first.code)
				same = each;
		if (same)
			same->count++;
		else if (first.code && first.text &&
			 cell->findings->len < MAX_FINDINGS)
			g_array_append_val(cell->findings, first);
	}
}

void cell_note_guest(struct cell_data *cell, const struct saved_group *group,
		     const struct saved_guest *guest)
{
	const char *prefix = job_prefix(group ? group->name : "", 0);
	const struct guest_record *record = &guest->record;
	const char *const facts[][2] = {
		/* chaselab chooses it by the guest's kernel, so no setting shows it. */
		{ "machine_type", guest->machine_type },
		{ "kernel", record->kernel },
		{ "kernel_digest", record->kernel_digest },
		{ "modules_digest", record->modules_digest },
		{ "command_digest", record->command_digest },
	};
	const struct job_stats *job;
	struct json_object_iter it;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(facts); i++)
		facts_add_text(cell->facts,
			       text_intern("guest.%s%s", prefix, facts[i][0]),
			       facts[i][1]);
	if (json_get_object(guest->stats.environment, "")) {
		json_object_object_foreachC(guest->stats.environment, it) {
			g_autofree char *name =
				g_strconcat("guest.", prefix, it.key, NULL);

			/* It is meant to differ from one repeat to the next. */
			if (strcmp(it.key, "seed") != 0)
				facts_add(cell->facts, name, it.val);
		}
	}
	for (i = 0; (job = run_stats_job(&guest->stats, i)); i++)
		note_job(cell, group, job, i);
	for (i = 0; (job = run_stats_work(&guest->stats, i)); i++)
		note_size(cell, job_prefix(group ? group->name : "", i), job);
	note_findings(cell, &guest->stats);
}

/* A variable that only a hook uses may be a secret. */
static bool is_in_work(const struct saved_cell *saved, const char *value)
{
	const struct saved_group *group;

	for_each_element(group, saved->groups)
		if (strstr(group->job ?: group->command ?: "", value))
			return true;
	return false;
}

/* What cannot be shown becomes a digest, so that a difference is still seen. */
static char *shown_value(const struct cell_data *cell, const char *key,
			 const char *value)
{
	const char *name;
	const struct setting *setting = key_setting(key, &name);
	const char *tree = saved_cell_value(cell->saved, TREE) ?: "";
	g_autoptr(GString) shown = g_string_new(value);
	g_autofree char *built = NULL;
	g_autofree char *digest =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, value, -1);

	if (g_str_has_prefix(key, "var.") && !is_in_work(cell->saved, value))
		return g_strdup_printf("(%.4s)", digest);
	if (setting && setting->type == SETTING_EVENT &&
	    g_str_has_prefix(value, "run "))
		return g_strdup_printf("run (%.4s)", digest);
	if (*tree == '/' && strcmp(key, TREE) != 0)
		text_replace(shown, tree, "{tree}");
	if (*shown->str == '/')
		built = text_first_match(
			shown->str,
			"^/\\S*(/trees/[0-9a-f]{12})[0-9a-f]{28,}$");
	if (built)
		return g_strconcat("...", built, NULL);
	return privacy_scrub(cell->row->dataset, shown->str);
}

void cell_note_settings(struct cell_data *cell)
{
	json_object_object_foreach(cell->saved->settings, key, value) {
		g_autofree char *name = g_strconcat("setting.", key, NULL);
		g_autofree char *text =
			shown_value(cell, key, json_get_text(value, "", ""));

		facts_add_text(cell->facts, name, text);
	}
}
