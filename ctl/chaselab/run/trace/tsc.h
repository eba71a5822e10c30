/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a guest's TSC to the host's, and from there to CLOCK_MONOTONIC. */
#ifndef TRACE_TSC_H
#define TRACE_TSC_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include <kchase/base.h>

#define TSC_READINGS 4096

/* A vCPU's TSC is (the host's * @ratio >> @shift) + @offset. */
struct guest_tsc {
	u64 offset;
	u64 ratio;
	u64 shift;
};

/* Asks KVM for those of the @vcpus of the QEMU @pid. */
bool tsc_ask_kvm(pid_t pid, unsigned int vcpus, struct guest_tsc *tscs,
		 GError **error);

/* The latest of @count readings of both of the host's clocks. It starts as zero. */
struct host_tsc {
	struct tsc_reading {
		u64 cycles;
		u64 time_ns;
	} readings[TSC_READINGS];
	u64 count;
	u64 error_ns; /* the most that one of them may be out */
};

/* NTP changes the clock's rate, so call it often. Returns the time. */
u64 tsc_sample(struct host_tsc *host);

/* When a vCPU's TSC showed @cycles; 0 unless that lies between two readings. */
u64 tsc_to_ns(const struct host_tsc *host, const struct guest_tsc *guest,
	      u64 cycles);

#endif /* TRACE_TSC_H */
