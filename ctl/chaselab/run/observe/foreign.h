/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work on some of the host's CPUs that is not this process's, nor its
 * descendants'. It takes neither root nor cgroups.
 */
#ifndef OBSERVE_FOREIGN_H
#define OBSERVE_FOREIGN_H

#include <json.h>
#include <kchase/base.h>
#include <sched.h>

/* Less than this share of the CPUs is an ordinary host's background. */
#define FOREIGN_TOLERANCE 0.05

/**
 * struct foreign_load - what was taken from the CPUs, as shares of their time
 * @busy: by other work; NAN if unknown
 * @steal: by a hypervisor under this host; likewise
 * @total_ns: the window, times the CPUs
 * @tolerance: up to this, either is background or rounding
 * @busiest: such as "'make' and its children"; empty if none could be seen
 */
struct foreign_load {
	double busy;
	double steal;
	double total_ns;
	double tolerance;
	char busiest[128];
};

struct foreign;

/**
 * foreign_new() - look at every process; slow, so do it before the window
 * @proc: "/proc", or a directory like it; it must outlive the result
 * @cpus: the CPUs to watch
 * @kernel_is_ours: kernel threads work for the guests, as in paging
 * @now_ns: the time
 *
 * Return: the watch.
 */
struct foreign *foreign_new(const char *proc, const cpu_set_t *cpus,
			    bool kernel_is_ours, u64 now_ns);

/* The window's edges. These are quick. */
void foreign_open(struct foreign *watch, u64 now_ns);
void foreign_close(struct foreign *watch, u64 now_ns);

/* Looks at every process again, so call it soon after foreign_close(). */
struct foreign_load foreign_measure(const struct foreign *watch, u64 now_ns);

void foreign_free(struct foreign *watch);

/* Adds a warning for each share that is past the tolerance: "5% of @what". */
void foreign_warn(const struct foreign_load *load, const char *what,
		  json_object *warnings);

#endif /* OBSERVE_FOREIGN_H */
