/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The host's side of one repeat: paging, pressure, run delay and KVM's
 * counters, as totals and as a stream of samples. Nothing here can
 * fail: what cannot be read is null.
 */
#ifndef OBSERVE_MONITOR_H
#define OBSERVE_MONITOR_H

#include <json.h>
#include <sys/types.h>

#include "run/machine/machine.h"
#include "results/format.h"

struct monitor;

/* A guest as the host sees it. Work on the host has no @vcpus. */
struct monitor_guest {
	pid_t pid; /* its QEMU */
	const pid_t *vcpu_tids; /* the vCPU threads */
	unsigned int vcpus; /* their number */
	const char *cgroup_dir; /* its cgroup's directory, or NULL */
	struct machine *machine; /* to ask if debugfs is closed, or NULL */
};

typedef void monitor_sink(const struct host_sample *sample, void *data);

/**
 * monitor_new() - prepare to watch a fleet
 * @interval_ns: the time between samples; a large fleet gets a longer one
 * @fleet_cgroup_dir: the fleet's cgroup, or NULL to watch the whole host
 * @sink: gets each sample, the window's two edges included
 * @data: for @sink
 *
 * Return: the monitor.
 */
struct monitor *monitor_new(u64 interval_ns, const char *fleet_cgroup_dir,
			    monitor_sink *sink, void *data);

/* Call for each guest in order, before monitor_start(). @guest is copied. */
void monitor_add_guest(struct monitor *monitor,
		       const struct monitor_guest *guest);

/* Opens the window, and samples from a timer of GLib's default context. */
void monitor_start(struct monitor *monitor);

/* Round a migration's switch: its counts go on from where they were. */
void monitor_guest_leaves(struct monitor *monitor, unsigned int index);
void monitor_guest_arrives(struct monitor *monitor, unsigned int index,
			   const struct machine_process *process);

/* Closes the window. KVM's counters vanish with QEMU, so call this first. */
void monitor_stop(struct monitor *monitor);

/* New objects with the window's totals, or NULL unless it has been closed. */
json_object *monitor_fleet_counters(const struct monitor *monitor);
json_object *monitor_guest_counters(const struct monitor *monitor,
				    unsigned int guest);

void monitor_free(struct monitor *monitor);

#endif /* OBSERVE_MONITOR_H */
