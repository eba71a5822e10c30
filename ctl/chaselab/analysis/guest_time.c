// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include <kchase/units.h>

#include "analysis/guest_time.h"

void guest_time_read(struct guest_time *time, json_object *guest)
{
	size_t i, count = MIN(json_count(guest, "clock.stops"),
			      ARRAY_SIZE(time->stops));

	time->start_ns = json_get_number(guest, "stats.window_start_ns") +
			 json_get_number(guest, "clock.offset_ns");
	time->stop_count = 0;
	for (i = 0; i < count && json_get_number(guest, "clock.stood_ns") > 0;
	     i++) {
		json_object *saved = json_at(guest, "clock.stops", i);
		double start_ns = json_get_number(saved, "start_ns");
		struct stop stop = {
			start_ns, json_get_number(saved, "end_ns") - start_ns
		};

		if (stop.length_ns > 0)
			time->stops[time->stop_count++] = stop;
	}
}

double guest_time_on_host(const struct guest_time *time, double offset_ns)
{
	double ns = time->start_ns + offset_ns;
	unsigned int i;

	for (i = 0; i < time->stop_count; i++)
		if (ns > time->stops[i].start_ns)
			ns += time->stops[i].length_ns;
	return ns;
}

double guest_time_stood(const struct guest_time *time, double from_ns,
			double to_ns)
{
	const struct stop *stop;
	double ns = 0;

	for (stop = time->stops; stop < time->stops + time->stop_count; stop++)
		ns += fmax(fmin(to_ns, stop->start_ns + stop->length_ns) -
				   fmax(from_ns, stop->start_ns),
			   0);
	return ns;
}

double saved_time_ns(json_object *settings, const char *name)
{
	u64 ns = 0;

	kchase_parse_time(json_get_text(settings, name, ""), &ns);
	return (double)ns;
}
