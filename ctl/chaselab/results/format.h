/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the writer and the reader of a results folder agree on.
 * Documentation/results.md defines the format.
 */
#ifndef RESULTS_FORMAT_H
#define RESULTS_FORMAT_H

#include <kchase/base.h>

#define RESULTS_FORMAT 1

#define RESULTS_INDEX	   "results.json"
#define RESULTS_EXPERIMENT "experiment.ini"
#define RESULTS_REPEATS	   "repeats"
#define RESULTS_PARTIAL	   ".partial"

/* A repeat's folder, from the indexes of its case, arm and repeat. */
#define REPEAT_FOLDER  "case%u-arm%u-%u"
#define REPEAT_RECORD  "repeat.json"
#define REPEAT_GUEST   "guest%u.json"
#define REPEAT_SAMPLES "samples.jsonl"
#define REPEAT_HOST    "host.jsonl"
#define REPEAT_PROFILE "profile.json"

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
	u64 swap_ins; /* pages */
	u64 refaults; /* pages */
	u64 cpu_pressure_ns; /* PSI "some" */
	u64 memory_pressure_ns; /* PSI "some" */
	u64 run_delay_ns; /* of the vCPU threads */
	u64 exits;
};

#endif /* RESULTS_FORMAT_H */
