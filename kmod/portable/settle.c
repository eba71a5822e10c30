// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules that tie one knob to another. */
#include <kchase/fill.h>
#include <kchase/schemas.h>
#include <kchase/units.h>

int kchase_settle_run(struct kchase_settings *run, struct kchase_error *error)
{
	u64 intervals = KNOB(run, INTERVALS), duration = KNOB(run, DURATION);
	u64 most = KCHASE_MAX_WINDOW_NS / KNOB(run, INTERVAL);

	if (intervals != KCHASE_NONE && duration != KCHASE_NONE)
		return kchase_refuse(
			error, -EINVAL,
			"run: intervals and duration both set the window's length: give one");
	if (intervals != KCHASE_NONE && intervals > most)
		return kchase_refuse(
			error, -ERANGE,
			"run: intervals %llu is out of range: a window is at most 366 days, or %llu of these intervals",
			intervals, most);
	if (duration < KNOB(run, INTERVAL) &&
	    !kchase_knob_given(run, KCHASE_A_KNOB_INTERVAL))
		KNOB(run, INTERVAL) = duration;
	if (KNOB(run, WARMUP) == KCHASE_NONE)
		KNOB(run, WARMUP) = KNOB(run, INTERVAL);
	return 0;
}

/* An atomic add has no inside, and nobody holds it. */
static int settle_atomic(struct kchase_settings *job,
			 struct kchase_error *error)
{
	if ((kchase_knob_given(job, KCHASE_A_KNOB_HOLD) && KNOB(job, HOLD)) ||
	    (kchase_knob_given(job, KCHASE_A_KNOB_LINES) && KNOB(job, LINES)))
		return kchase_refuse(
			error, -EINVAL,
			"lock: kind atomic holds nothing: hold and lines must be 0");
	KNOB(job, HOLD) = 0;
	KNOB(job, LINES) = 0;
	return 0;
}

int kchase_settle_lock(struct kchase_settings *job, struct kchase_error *error)
{
	u64 kind = KNOB(job, KIND),
	    threads = KNOB(job, THREADS) == KCHASE_NONE ? 1 :
							  KNOB(job, THREADS);
	bool shared = kind == KCHASE_LOCK_RWLOCK || kind == KCHASE_LOCK_RWSEM;
	char hold[KCHASE_UNIT_LEN], most[KCHASE_UNIT_LEN];

	if (KNOB(job, HOLD) * threads > KCHASE_MAX_QUEUE_NS)
		return kchase_refuse(
			error, -ERANGE,
			"lock: hold %s could trip a watchdog: hold times threads must be at most 100ms, so %s with %llu threads",
			kchase_format_time(hold, KNOB(job, HOLD)),
			kchase_format_time(most, KCHASE_MAX_QUEUE_NS / threads),
			threads);
	if (KNOB(job, READ_SHARE) == KCHASE_NONE)
		KNOB(job, READ_SHARE) = shared ? 50 : 0;
	if (KNOB(job, READ_SHARE) && !shared)
		return kchase_refuse(
			error, -EINVAL,
			"lock: read_share must be 0 unless the kind is rwlock or rwsem");
	return kind == KCHASE_LOCK_ATOMIC ? settle_atomic(job, error) : 0;
}

int kchase_settle_mmap(struct kchase_settings *job, struct kchase_error *error)
{
	(void)error;
	KNOB(job, SIZE) -= KNOB(job, SIZE) % sizeof(u64);
	return 0;
}

u32 kchase_stream_arrays(const struct kchase_settings *job)
{
	if (KNOB(job, KIND) == KCHASE_STREAM_TRIAD)
		return 3;
	return KNOB(job, KIND) == KCHASE_STREAM_COPY ? 2 : 1;
}

int kchase_settle_stream(struct kchase_settings *job,
			 struct kchase_error *error)
{
	u64 least = KNOB(job, THREADS) * kchase_stream_arrays(job) *
		    KCHASE_STREAM_BLOCK;
	char size[KCHASE_UNIT_LEN], limit[KCHASE_UNIT_LEN];

	if (KNOB(job, KIND) == KCHASE_STREAM_READ && KNOB(job, NONTEMPORAL))
		return kchase_refuse(
			error, -EINVAL,
			"stream: nontemporal is for stores, and kind read has none");
	if (KNOB(job, KIND) != KCHASE_STREAM_READ &&
	    KNOB(job, FILL) == KCHASE_FILL_DUP)
		return kchase_refuse(
			error, -EINVAL,
			"stream: fill dup needs kind read: a page that is written does not stay merged");
	if (KNOB(job, SIZE) < least)
		return kchase_refuse(
			error, -ERANGE,
			"stream: size %s is too small: it must be at least %s, a block for each array of each thread",
			kchase_format_size(size, KNOB(job, SIZE)),
			kchase_format_size(limit, least));
	if (KNOB(job, SIZE) != KCHASE_NONE)
		KNOB(job, SIZE) -= KNOB(job, SIZE) % least;
	return kchase_fill_settle(job, error);
}

int kchase_settle_wake(struct kchase_settings *job, struct kchase_error *error)
{
	if (job->targets.count && KNOB(job, KIND) != KCHASE_WAKE_IPI)
		return kchase_refuse(error, -EINVAL,
				     "wake: wakers needs kind ipi");
	return 0;
}

u64 kchase_job_bytes(const struct kchase_settings *job)
{
	u64 size = KNOB(job, SIZE) == KCHASE_NONE ? 0 : KNOB(job, SIZE);

	if (kchase_workload_of(job) == KCHASE_MMAP)
		size *= KNOB(job, THREADS);
	return size + KNOB(job, OFFSET) + KNOB(job, FLUSH);
}
