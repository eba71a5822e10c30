/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts of what "perf script" prints of a recording. */
#ifndef OBSERVE_TALLY_H
#define OBSERVE_TALLY_H

#include <sys/types.h>

#include "run/observe/symbols.h"

/* The fields that tally_read() expects perf to print. */
#define TALLY_FIELDS "pid,misc,time,event,ip,trace"

#define TALLY_EXIT_EVENT "kvm:kvm_exit"
#define TALLY_PLE_EVENT	 "kvm:kvm_ple_window_update"

/* For an exit whose record is not in x86's form. */
#define TALLY_UNKNOWN_REASON "(unknown)"

/* A guest chooses its addresses, so only this many are told apart. */
#define TALLY_MAX_ADDRESSES (1 << 18)

/* A guest's kernel, or the host's. */
struct tally_guest {
	pid_t pid;
	u64 from_ns; /* its window, on CLOCK_MONOTONIC; at first, all time */
	u64 to_ns;
	GArray *hits; /* of struct hit */
	GHashTable *index; /* from an address to its place in hits, plus 1 */
};

/**
 * struct tally - the samples that belong to a fleet
 * @guests: of struct tally_guest, in the order of tally_add_guest()
 * @addresses: distinct ones, over all guests
 * @host: the host's kernel, on all CPUs and in any task but the idle one
 * @host_samples: samples in it
 * @qemu_samples: those of them in a thread of a guest's QEMU
 * @kernel_samples: samples in a guest's kernel
 * @user_samples: samples in a guest's programs
 * @timer: they came from a timer, to which perf falls back by itself
 * @lost: records that perf could not keep up with
 * @exits: from an exit's reason to a u64, the number of its records
 * @ple_changes: records of a PLE window that changed
 * @ple_min: the smallest window before or after a change, or U64_MAX
 * @ple_max: the largest
 */
struct tally {
	GPtrArray *guests;
	unsigned int addresses;
	struct tally_guest *host;
	u64 host_samples;
	u64 qemu_samples;
	u64 kernel_samples;
	u64 user_samples;
	bool timer;
	u64 lost;
	GHashTable *exits;
	u64 ple_changes;
	u64 ple_min;
	u64 ple_max;
};

struct tally *tally_new(void);

/* A guest's records are those of its QEMU, within its window. */
struct tally_guest *tally_add_guest(struct tally *tally, pid_t pid);

/* Reads to the end, and skips the lines that it does not understand. */
void tally_read(struct tally *tally, FILE *script);

void tally_free(struct tally *tally);

/* Adds @amount to @name's u64 in a table that frees its keys and values. */
void tally_count(GHashTable *counts, const char *name, u64 amount);

#endif /* OBSERVE_TALLY_H */
