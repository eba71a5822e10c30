/* SPDX-License-Identifier: GPL-2.0-or-later */
/* KVM's statistics for one VM, as JSON objects of numbers. */
#ifndef OBSERVE_KVMSTAT_H
#define OBSERVE_KVMSTAT_H

#include <json.h>
#include <sys/types.h>

#define KVMSTAT_DIR "/sys/kernel/debug/kvm"

/* A new string: the directory of @pid's VM; NULL unless its counters can be read. */
char *kvmstat_find(pid_t pid);

/* The statistics in @dir now, in the objects "counters" and "gauges". */
json_object *kvmstat_read(const char *dir);

/* In one object, counters' growth and gauges' last value; NULL if either is. */
json_object *kvmstat_between(json_object *first, json_object *last);

/* The VM was at @last, and starts again from 0: kvmstat_between() will add both. */
void kvmstat_carry(json_object *first, json_object *last);

#endif /* OBSERVE_KVMSTAT_H */
