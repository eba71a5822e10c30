// SPDX-License-Identifier: GPL-2.0-or-later
/* What a guest's record says of its jobs and its circumstances. */
#include <kchase/figure.h>

#include "analysis/facts.h"
#include "analysis/figures.h"
#include "analysis/sources.h"
#include "util/argv.h"

/* chaselab chooses it by the guest's kernel, so no setting shows it. */
static json_object *machine_type(json_object *guest)
{
	size_t i;

	for (i = 0; i < json_count(guest, "qemu"); i++)
		if (!strcmp(json_get_text(json_at(guest, "qemu", i), "", ""),
			    "-machine"))
			return json_at(guest, "qemu", i + 1);
	return NULL;
}

static void note_job(struct dataset *dataset, struct group *group,
		     json_object *guest, unsigned int index)
{
	g_autofree char *key =
		part_new(json_get_text(guest, "group", ""), index);
	struct part *part = g_hash_table_lookup(group->parts, key);
	json_object *job = json_at(guest, "stats.jobs", index);
	int workload = metric_workload(job);
	const struct kchase_figure *own;

	if (!part) {
		part = g_new0(struct part, 1);
		g_hash_table_insert(group->parts, g_strdup(key), part);
		argv_add_once(dataset->parts, "%s", key);
	}
	part->load = guest_is_load(guest);
	tail_add(&part->tail, job);
	if (workload < 0)
		return;
	part->workloads |= 1U << workload;
	kchase_for_each_figure(own, workload) {
		g_autofree char *fact =
			g_strconcat("method.", key, own->field.name, NULL);

		if (own->method)
			facts_add(group->facts, fact,
				  json_get(job, own->field.name));
	}
}

void group_note_guest(struct dataset *dataset, struct group *group,
		      json_object *guest)
{
	json_object *environment = json_get_object(guest, "stats.environment");
	g_autofree char *part = part_new(json_get_text(guest, "group", ""), 0);
	g_autofree char *prefix = g_strconcat("guest.", part, NULL);
	g_autoptr(json_object) own = json_object_new_object();
	const char *const *key;
	unsigned int i;

	prefix[strlen(prefix) - 1] = '\0';
	if (machine_type(guest))
		json_set_ref(own, "machine_type", machine_type(guest));
	for (key = ARGV("kernel", "kernel_digest", "command_digest"); *key;
	     key++)
		if (json_get(guest, *key))
			json_set_ref(own, *key, json_get(guest, *key));
	facts_add(group->facts, prefix, own);
	if (environment) {
		/* It is meant to differ from one repeat to the next. */
		json_object_object_del(environment, "seed");
		facts_add(group->facts, prefix, environment);
	}
	for (i = 0; i < MIN(json_count(guest, "stats.jobs"), KCHASE_MAX_JOBS);
	     i++)
		note_job(dataset, group, guest, i);
}
