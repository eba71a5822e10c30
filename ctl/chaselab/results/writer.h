/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a results directory as the run goes:
 *
 *	lock = results_open(dir, experiment, shard, resume, error);
 *	for each trial, unless repeat_is_saved(dir, trial):
 *		repeat = repeat_writer_open(dir, trial, error);
 *		repeat_writer_sample(), _host(), _guest(), _profile() ...
 *		repeat_writer_finish(repeat, &outcome, error);
 *		repeat_writer_free(repeat);
 *
 * A repeat counts only once it is finished, and nothing touches it after that,
 * so a crash or a full disk costs at most the repeat in hand. Memory does not
 * grow with the number of samples. JSON arguments are borrowed.
 */
#ifndef RESULTS_WRITER_H
#define RESULTS_WRITER_H

#include "experiment/schedule.h"
#include "results/format.h"
#include "util/json.h"
#include "util/paths.h"

struct repeat_writer;

/**
 * struct guest_record - what is kept of one guest, failed or not
 * @machine: from machine_describe(), or NULL; the rest is added to it
 * @group: its group's name, or NULL
 * @load: that group is not measured
 * @on_host: it is no guest, but work on the host
 * @kernel: its kernel's release
 * @kernel_digest: see kernel_digest()
 * @command_digest: the same for the programs of a command, or NULL
 * @boot_retries: boots that failed before this one
 * @clock_known: whether the next two were measured
 * @clock_offset_ns: the host's CLOCK_MONOTONIC less the guest's
 * @clock_error_ns: how far that may be out, either way
 * @clock_lost_ns: what the guest's clock lost over the repeat, beyond drift
 * @clock_stood_ns: what it lost besides, in @stops: all of their time, or none
 * @paused_ns: how long its provider had it paused, @stops apart
 * @stops: an array of when events had it stopped, or NULL
 * @stats: what "chasectl stats --json" printed, or NULL
 * @measured: whether a command ran to its end, and the next three are set
 * @value: the command's metric; its seconds, if it has no pattern
 * @unit: the word that the command printed after @value, or empty
 * @seconds: how long the command took
 * @metrics: its named ones, or NULL
 * @counters: the host's counters for this guest over the window, or NULL
 */
struct guest_record {
	json_object *machine;
	const char *group;
	bool load;
	bool on_host;
	const char *kernel;
	const char *kernel_digest;
	const char *command_digest;
	unsigned int boot_retries;
	bool clock_known;
	s64 clock_offset_ns;
	u64 clock_error_ns;
	s64 clock_lost_ns;
	s64 clock_stood_ns;
	u64 paused_ns;
	json_object *stops;
	json_object *stats;
	bool measured;
	double value;
	char unit[32];
	double seconds;
	json_object *metrics;
	json_object *counters;
};

/* How a repeat ended. */
struct repeat_outcome {
	const char *failure; /* NULL, or the cause: "guest 3 died while..." */
	unsigned int guests; /* the size of the fleet */
	bool emulated; /* the guests ran without KVM */
	bool nested; /* they ran inside the nested host */
	bool remote; /* or on a host that --site named */
	bool instruction_clock; /* its time is a count of instructions */
	bool profiled; /* perf was recording */
	bool traced; /* so was ftrace */
	u64 window_start_ns; /* on the host's CLOCK_MONOTONIC, or 0 */
	u64 window_end_ns; /* the same at its end */
	json_object *host; /* the host's hardware, kernel and settings */
	json_object *pool; /* the guests' CPUs, from topology_describe() */
	json_object *counters; /* the host's, for the fleet's window; or NULL */
	json_object *ledger; /* all its other counters, or NULL */
	json_object *events; /* an array of what happened, or NULL */
	const char *network; /* what joined the guests, or NULL */
	json_object *warnings; /* NULL, or an array from warning_add() */
};

/**
 * results_open() - start a results directory, or go on with one
 * @dir: made if it is missing; refused if it is not empty, unless @resume
 * @experiment: what it is to hold
 * @shard: the share that this directory holds
 * @resume: accept a directory of the same shard, whose experiment this one extends
 * @error: set on failure, and while another process is writing to @dir
 *
 * Return: the lock that keeps other runs out, or -1.
 */
path_lock results_open(const char *dir, const struct experiment *experiment,
		       struct shard shard, bool resume, GError **error);

/* Gives the cases and arms that @dir holds their places there. New ones come last. */
void results_align(const char *dir, struct experiment *experiment);

/* Whether @trial has been finished, well or not. */
bool repeat_is_saved(const char *dir, const struct trial *trial);

/* A new string: where it is then. */
char *repeat_directory(const char *dir, const struct trial *trial);

/* Starts @trial, in place of whatever an interrupted attempt left. */
struct repeat_writer *
repeat_writer_open(const char *dir, const struct trial *trial, GError **error);

/*
 * A new string: where to keep a guest's text, such as its "console" or its
 * "output". The caller writes the file, and bounds its size.
 */
char *repeat_writer_path(const struct repeat_writer *repeat, unsigned int guest,
			 const char *kind);

/* The directory that it is written in, until it is finished. */
const char *repeat_writer_dir(const struct repeat_writer *repeat);

/* Guests may interleave; each one's samples come in interval order. */
bool repeat_writer_sample(struct repeat_writer *repeat,
			  const struct guest_sample *sample, GError **error);

bool repeat_writer_host(struct repeat_writer *repeat,
			const struct host_sample *sample, GError **error);

bool repeat_writer_guest(struct repeat_writer *repeat, unsigned int guest,
			 const struct guest_record *record, GError **error);

bool repeat_writer_profile(struct repeat_writer *repeat, json_object *profile,
			   GError **error);

/* Puts everything on the disk, and then makes the repeat count. */
bool repeat_writer_finish(struct repeat_writer *repeat,
			  const struct repeat_outcome *outcome, GError **error);

/* Saves @trial from @fd: a tar archive of its directory, made on another host. */
bool repeat_import(const char *dir, const struct trial *trial, int fd,
		   GError **error);

/* A repeat that was not finished is left for --resume to run again. */
void repeat_writer_free(struct repeat_writer *repeat);

#endif /* RESULTS_WRITER_H */
