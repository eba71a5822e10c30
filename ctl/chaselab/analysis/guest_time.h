/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A guest's window on the host's clock, which goes on while the guest's stands still. */
#ifndef ANALYSIS_GUEST_TIME_H
#define ANALYSIS_GUEST_TIME_H

#include "experiment/settings.h"

struct stop {
	double start_ns;
	double length_ns;
};

/* @start_ns is NAN if the clocks were not compared. @stops are in order. */
struct guest_time {
	double start_ns;
	unsigned int stop_count;
	struct stop stops[SETTINGS_MAX_EVENTS];
};

void guest_time_read(struct guest_time *time, json_object *guest);

/* The host's time, @offset_ns into the guest's window. */
double guest_time_on_host(const struct guest_time *time, double offset_ns);

/* How long its clock stood still between two times of the host's. */
double guest_time_stood(const struct guest_time *time, double from_ns,
			double to_ns);

/* A time among saved @settings, or 0. */
double saved_time_ns(json_object *settings, const char *name);

#endif /* ANALYSIS_GUEST_TIME_H */
