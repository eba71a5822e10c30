/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs and nodes of this machine, as portable code takes them. */
#ifndef KMOD_TOPOLOGY_H
#define KMOD_TOPOLOGY_H

#include <kchase/machine.h>

/* Sets the counts of CPUs, cores, caches and nodes. */
void kchase_topology_count(struct kchase_environment *environment);

/* Fills in all but the available bytes. Hotplug must be held off since the count. */
int kchase_machine_get(struct kchase_machine *machine,
		       const struct kchase_environment *environment);
void kchase_machine_put(struct kchase_machine *machine);

#endif /* KMOD_TOPOLOGY_H */
