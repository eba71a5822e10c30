/* SPDX-License-Identifier: GPL-2.0-or-later */
/* KVM's statistics for one VM, from debugfs, as JSON objects of numbers. */
#ifndef OBSERVE_KVMSTAT_H
#define OBSERVE_KVMSTAT_H

#include <json.h>
#include <sys/types.h>

#define KVMSTAT_DIR "/sys/kernel/debug/kvm"

/* A new string: the folder of @pid's VM, or NULL. */
char *kvmstat_find(pid_t pid);

/* All the statistics in @dir as they are now, or NULL if there are none. */
json_object *kvmstat_read(const char *dir);

/* The growth of counters and the last value of gauges; NULL if either is. */
json_object *kvmstat_between(json_object *first, json_object *last);

/* Adds one VM's figures to the fleet's; of peaks it keeps the highest. */
void kvmstat_add(json_object *fleet, json_object *vm);

#endif /* OBSERVE_KVMSTAT_H */
