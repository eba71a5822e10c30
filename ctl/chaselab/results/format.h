/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the writer and the reader of a results directory agree on.
 * Documentation/interfaces.md defines the format.
 */
#ifndef RESULTS_FORMAT_H
#define RESULTS_FORMAT_H

#include <kchase/base.h>

#define RESULTS_FORMAT 1

#define RESULTS_INDEX	   "results.json"
#define RESULTS_EXPERIMENT "experiment.ini"
#define RESULTS_DEFAULTS   "defaults.json"
#define RESULTS_REPEATS	   "repeats"
#define RESULTS_PARTIAL	   ".partial"
/* Follows the name of a repeat that was then run again, with a number from 1. */
#define RESULTS_ATTEMPT ".attempt"

/* A repeat's directory, from the indexes of its case, arm and repeat. */
#define REPEAT_DIRECTORY "case%u-arm%u-%u"
#define REPEAT_RECORD	 "repeat.json"
#define REPEAT_GUEST	 "guest%u.json"
#define REPEAT_SAMPLES	 "samples.jsonl"
#define REPEAT_HOST	 "host.jsonl"
#define REPEAT_PROFILE	 "profile.json"
#define REPEAT_COUNTERS	 "counters.json"
#define REPEAT_HOOKS	 "hooks.output"

/* The events by which a REPEAT_PROFILE can have been sampled. */
#define PERF_PMU_EVENT	 "cycles"
#define PERF_TIMER_EVENT "cpu-clock"

/* Starts the warning of a profiled repeat that has no REPEAT_PROFILE. */
#define REPEAT_NO_PROFILE "a repeat has no profile: "

/* In a sample: this could not be measured. It is saved as null. */
#define SAMPLE_UNKNOWN U64_MAX

/* One thread of one guest in one interval. */
struct guest_sample {
	u64 guest;
	u64 interval;
	u64 job;
	u64 thread;
	u64 cpu;
	u64 ops;
	u64 max_gap_ns;
	u64 steal_ns;
};

/*
 * The host's counters at one moment, summed over the fleet. Only the
 * difference of two readings has a meaning.
 */
struct host_sample {
	u64 time_ns; /* the host's CLOCK_MONOTONIC */
#define COUNTER(field, ...) u64 field;
#include "results/counters.def"
};

#define HOST_COUNTERS (sizeof(struct host_sample) / sizeof(u64) - 1)

/* Those from SOURCE_KVM on are read for each guest, and added up. */
enum counter_source {
	SOURCE_FOREIGN, /* observe/foreign.h, for the fleet as a whole */
	SOURCE_FIELD, /* the lines @key of a cgroup's @file */
	SOURCE_PRESSURE, /* "some" in a cgroup's PSI @file */
	SOURCE_KVM, /* @file in the VM's debugfs directory */
	SOURCE_VCPU_RUN, /* the vCPU threads' time on a CPU */
	SOURCE_VCPU_DELAY, /* and waiting for one */
	SOURCE_CPU, /* all the CPU time of its cgroup, or else of its QEMU */
};

/* A row of results/counters.def. */
struct host_counter {
	const char *name;
	size_t offset; /* in struct host_sample */
	enum counter_source source;
	const char *file;
	const char *key;
	const char *proc_file; /* in /proc, for a fleet without a cgroup */
	bool whole_host; /* take that one for any fleet */
	u8 rank; /* the place of its metrics among the others' */
	const char *unit; /* if its total is a metric */
	bool rate; /* NAME_per_s is one too */
	const char *share; /* the metric that is its share of the window */
	const char *lane; /* the title of its rate, if timelines show that */
	const char *colour;
};

extern const struct host_counter host_counters[HOST_COUNTERS];

#define for_each_counter(counter)                                  \
	for (const struct host_counter *(counter) = host_counters; \
	     (counter) < host_counters + HOST_COUNTERS; (counter)++)

#define COUNTER_IN(sample, counter) \
	G_STRUCT_MEMBER(u64, sample, (counter)->offset)

#endif /* RESULTS_FORMAT_H */
