// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of what each event did. */
#include "analysis/figures.h"
#include "analysis/saved_events.h"
#include "output/tables.h"
#include "util/argv.h"
#include "util/text.h"

#define EVENT_CHARS 24

static void add_event(struct block *table, const struct dataset *dataset,
		      const struct row *row, unsigned int arm,
		      unsigned int index, const char *text)
{
	g_autofree char *event = g_strdup_printf("event%u.", index);
	g_autofree char *cell = dataset_group_name(dataset, row, arm);
	g_auto(GStrv) names = g_strsplit(cell, "/", -1);
	/* A list of events names its arms, or its cases, after them. */
	bool named = g_strv_contains((const char *const *)names, text);
	g_autofree char *brief = text_excerpt(named ? "" : text, EVENT_CHARS);
	g_autoptr(GPtrArray) parties = argv_new();
	const struct group *group = row->groups->pdata[arm];
	const char *party;

	for_each_item(party, dataset->parties) {
		g_autofree char *part = part_new(party, 0);
		const struct part *job =
			g_hash_table_lookup(group->parts, part);

		if (job && !job->load)
			argv_add(parties, "%s", party);
	}
	/* Of a command, only the event's own times are known. */
	if (!parties->len)
		argv_add(parties, "%s", "");
	for_each_item(party, parties) {
		g_autofree char *part = part_new(party, 0);
		g_autofree char *own = g_strconcat(part, event, NULL);

		table_party_row(table, dataset, row, arm, party, brief);
		table_means(table, group, event,
			    ARGV("duration_ns", "downtime_ns"));
		table_means(table, group, own,
			    ARGV("blackout_ns", "recovery_ns", "rate_before",
				 "rate_during", "rate_after"));
	}
}

void section_events(GPtrArray *document, const struct dataset *dataset)
{
	struct saved_event all[SETTINGS_MAX_EVENTS];
	unsigned int arm, i, count;
	struct block *table = NULL;
	const struct row *row;

	for_each_item(row, dataset->rows) {
		for (arm = 0; arm < row->groups->len; arm++) {
			const struct repeat *repeat =
				group_first_good(row->groups->pdata[arm]);

			count = repeat ?
					saved_events_read(repeat->record, all) :
					0;
			if (count && !table)
				table = table_of_means(
					document, dataset, "Events",
					ARGV("took", "downtime", "blackout",
					     "recovery", "before", "during",
					     "after"),
					"Downtime is QEMU's own figure. Blackout is the longest time without work, on the host's clock. Recovery is from the event's start until the rate is back at 90%. The rest are operations a second.");
			for (i = 0; i < count; i++)
				add_event(table, dataset, row, arm, i,
					  all[i].text);
		}
	}
}
