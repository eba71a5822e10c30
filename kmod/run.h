/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that netlink and debugfs can do. There is one run at a time, and it stays
 * readable until the next is admitted. A reader that has begun by then can go on,
 * unless the next run needs the memory of the samples and gaps.
 *
 * Functions that take a @run_id refuse with -ESTALE unless it is the latest
 * run's, or KCHASE_NONE for whichever that is.
 */
#ifndef KMOD_RUN_H
#define KMOD_RUN_H

#include <kchase/result.h>

#define KCHASE_STALE_TEXT "that run is not the latest: another has been started"

struct kchase_run;

/**
 * struct kchase_listener - who is told of events, in order, by the coordinator
 * @state: the run's state has changed
 * @samples: the samples from position @first up to @end are new
 */
struct kchase_listener {
	void (*state)(struct kchase_run *run);
	void (*samples)(struct kchase_run *run, u64 first, u64 end);
};

extern const struct kchase_listener *kchase_listener;

int kchase_runs_init(const struct kchase_listener *listener);

/* Refuses further starts, ends the run, and waits for its threads. */
void kchase_runs_exit(void);

/* These return at once: the coordinator does the work. */
int kchase_start(const struct kchase_spec *spec, u64 *run_id,
		 struct kchase_error *error);
int kchase_go(u64 run_id, struct kchase_error *error);

/* With @wait, it returns only once the threads of that same run are gone. */
int kchase_stop(u64 run_id, bool wait, struct kchase_error *error);

/* Waits for the latest run's window to close. */
int kchase_wait(struct kchase_error *error);

/* Returns the latest run, NULL if there has been none, or an ERR_PTR(). */
struct kchase_run *kchase_run_get(u64 run_id);
void kchase_run_put(struct kchase_run *run);

/* The rest accept NULL for @run, and then describe the idle module. */
u64 kchase_run_id(const struct kchase_run *run);

/* Have its samples and gaps gone? The two readers below then return false. */
bool kchase_run_is_evicted(const struct kchase_run *run);

void kchase_run_status(struct kchase_run *run, struct kchase_status *status);

/* Returns a snapshot, or NULL for lack of memory. */
struct kchase_result *kchase_run_result(struct kchase_run *run);
void kchase_result_free(struct kchase_result *result);

/*
 * Samples have positions that count through the threads of each interval in
 * turn. These give where @interval starts, and where the samples end so far.
 */
u64 kchase_samples_seek(const struct kchase_run *run, u64 interval);
u64 kchase_samples_end(struct kchase_run *run);

/*
 * Reads the sample at @position, first moving that past any that were dropped.
 * Returns false if there is none yet.
 */
bool kchase_samples_read(struct kchase_run *run, u64 *position,
			 struct kchase_sample *sample);

/* The gaps so far of the run's @thread, or KCHASE_NONE past its last thread. */
u64 kchase_gaps_count(const struct kchase_run *run, u32 thread);

/* Reads the first gap that is kept after @read, which must be below that count. */
bool kchase_gaps_read(struct kchase_run *run, u32 thread,
		      const struct kchase_gaps_read *read,
		      struct kchase_gap *gap);

/* Describes the machine as a run would find it now. */
void kchase_info(struct kchase_environment *environment, u64 *available_bytes);

#endif /* KMOD_RUN_H */
