// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analysis/saved_events.h"

unsigned int saved_events_read(json_object *record,
			       struct saved_event all[SETTINGS_MAX_EVENTS])
{
	unsigned int count = 0;
	size_t i;

	for (i = 0; i < json_count(record, "events"); i++) {
		json_object *entry = json_at(record, "events", i);
		u64 index = json_get_u64(entry, "event", U64_MAX);
		struct saved_event *one;

		if (index >= SETTINGS_MAX_EVENTS)
			continue;
		while (count <= index)
			all[count++] =
				(struct saved_event){ "", NAN, NAN, NAN };
		one = &all[index];
		one->text = json_get_text(entry, "text", "");
		one->start_ns =
			fmin(one->start_ns, json_get_number(entry, "start_ns"));
		one->end_ns =
			fmax(one->end_ns, json_get_number(entry, "end_ns"));
		one->downtime_ns = fmax(one->downtime_ns,
					json_get_number(entry, "downtime_ns"));
	}
	return count;
}
