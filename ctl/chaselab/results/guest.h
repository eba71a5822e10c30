/* SPDX-License-Identifier: GPL-2.0-or-later */
/* guestN.json: what is kept of one guest, failed or not. */
#ifndef RESULTS_GUEST_H
#define RESULTS_GUEST_H

#include "results/format.h"
#include "results/stats.h"

/* An event had the guest stopped. Times are the host's. */
struct stop_record {
	u64 event;
	u64 start_ns;
	u64 end_ns;
};

/**
 * struct reading - a number that a command printed
 * @name: of its metric, or NULL for the plain one
 * @value: as printed
 * @unit: printed with it, or empty; NULL in results that kept no units
 * @heading: without a @unit, those nearby that may be its own; or NULL
 * @doubtful: the pattern may have taken only part of the number
 * @digits: how many significant ones it had; 0 or U64_MAX if that is unknown
 */
struct reading {
	const char *name;
	double value;
	const char *unit;
	const char *heading;
	bool doubtful;
	u64 digits;
};

/**
 * struct guest_record - the fields of the file
 * @group: its group's name, or NULL
 * @role: as in the experiment file
 * @on: "guest", or "host" for work on the host
 * @kernel: its kernel's release
 * @kernel_digest: see kernel_digest(); over ssh, that of "uname -rv"
 * @modules_digest: the same for that kernel's packed modules, or NULL
 * @command_digest: the same for the programs of a command, or NULL
 * @boot_ns: from the start of its QEMU to its agent's first word, or U64_MAX
 * @boot_retries: boots that failed before this one
 * @clock_known: whether the next six were measured
 * @clock_offset_ns: the host's CLOCK_MONOTONIC less the guest's
 * @clock_error_ns: how far that may be out, either way
 * @clock_lost_ns: what the guest's clock lost over the repeat, beyond drift
 * @clock_stood_ns: what it lost besides, in @stops: all of their time, or none
 * @paused_ns: how long its provider had it paused, @stops apart
 * @stops: of struct stop_record, or NULL
 * @measured: whether a command ran to its end, and the next four are set
 * @method: COMMAND_METHOD, as it was then
 * @reading: the command's metric; its seconds, if it has no pattern
 * @seconds: how long the command took
 * @readings: its named metrics, or NULL
 * @counters: the host's counters for this guest over the window, or NULL
 * @stats: what "chasectl stats --json" printed, or NULL
 */
struct guest_record {
	const char *group;
	const char *role;
	const char *on;
	const char *kernel;
	const char *kernel_digest;
	const char *modules_digest;
	const char *command_digest;
	u64 boot_ns;
	u64 boot_retries;
	bool clock_known;
	s64 clock_offset_ns;
	u64 clock_error_ns;
	s64 clock_lost_ns;
	s64 clock_stood_ns;
	u64 paused_ns;
	GArray *stops;
	bool measured;
	u64 method;
	struct reading reading;
	double seconds;
	GArray *readings;
	json_object *counters;
	json_object *stats;
};

/* Raise it when a command's figures come to mean something else. */
#define COMMAND_METHOD 1

extern const struct record guest_fields;

/* The host's counters over a window. @kvm is an object of KVM's own, or NULL. */
struct counters {
#define COUNTER(field, ...) double field;
#include "results/counters.def"
	double resident_bytes;
	json_object *kvm;
};

extern const struct record counters_fields;

static inline double counters_get(const struct counters *counters,
				  const struct host_counter *counter)
{
	return ((const double *)counters)[counter - host_counters];
}

/* A guest as it is read. @machine_type is QEMU's -machine, or NULL. */
struct saved_guest {
	struct guest_record record;
	struct counters counters;
	struct run_stats stats;
	char *machine_type;
};

void guest_load(struct saved_guest *guest, json_object *json);
void guest_clear(struct saved_guest *guest);

typedef struct saved_guest guest_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guest_t, guest_clear)

#endif /* RESULTS_GUEST_H */
