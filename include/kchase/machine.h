/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The defaults that depend on the machine: threads, CPUs, sizes and thresholds. */
#ifndef KCHASE_MACHINE_H
#define KCHASE_MACHINE_H

#include <kchase/result.h>

/**
 * struct kchase_cpu - an online CPU
 * @id: its number
 * @core: the place among all of the first CPU that shares its core
 * @llc: likewise, for its last-level cache
 * @own: scratch; this and the rest start as 0
 * @load: the threads that have been put on it
 * @core_load: for the first CPU of a core, those on any of that core's
 * @llc_load: likewise
 */
struct kchase_cpu {
	u16 id;
	u16 core;
	u16 llc;
	u16 own;
	u16 load;
	u16 core_load;
	u16 llc_load;
};

/**
 * struct kchase_machine - what the defaults come from
 * @environment: its count of CPUs, its caches, its clock and its lock mode
 * @cpus: in the order of their numbers
 * @available_bytes: for the jobs' own memory
 * @node_bytes: the same for each node, by its number
 * @nr_nodes: how many those are
 */
struct kchase_machine {
	const struct kchase_environment *environment;
	struct kchase_cpu *cpus;
	u64 available_bytes;
	u64 *node_bytes;
	u32 nr_nodes;
};

/* The CPU with that number, or NULL if it is not online. */
struct kchase_cpu *kchase_machine_cpu(const struct kchase_machine *machine,
				      u32 id);

/*
 * Gives each job of a settled @spec its threads, its threshold and its CPUs: one
 * for each thread, unless it is unpinned. The CPUs that it names must be online.
 */
int kchase_spec_place(struct kchase_spec *spec, struct kchase_machine *machine,
		      struct kchase_error *error);

/*
 * Then gives each arena its size, and sets the @figures of each job that say how
 * that suits the machine. Whether a size that was given fits is not checked.
 */
int kchase_spec_size(struct kchase_spec *spec, struct kchase_machine *machine,
		     struct kchase_figures *figures,
		     struct kchase_error *error);

/* The size at which @job measures memory, if its threads reach so many @llcs. */
u64 kchase_wanted_bytes(const struct kchase_settings *job,
			const struct kchase_environment *environment, u64 llcs);

/* The most that a default takes of @available_bytes. */
u64 kchase_room_bytes(u64 available_bytes);

/* As near to @wanted as there is @room for. Like machines get the same. */
u64 kchase_fit_bytes(u64 wanted, u64 room);

/* The shortest delay that can be told from the work of @job, and from the clock's. */
u64 kchase_least_delay_ns(const struct kchase_settings *job,
			  const struct kchase_environment *environment);

#endif /* KCHASE_MACHINE_H */
