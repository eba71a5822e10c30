// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules that tie one knob to another. */
#include <kchase/schemas.h>
#include <kchase/units.h>

/* Waiters may spin with interrupts off for a hold of every other thread. */
#define MAX_QUEUE_NS (100ULL * NSEC_PER_MSEC)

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

u32 kchase_chase_parallelism(const struct kchase_settings *job)
{
	u64 kind = KNOB(job, KIND);

	if (kchase_workload_of(job) != KCHASE_CHASE ||
	    kind < KCHASE_CHASE_PARALLEL2 || kind > KCHASE_CHASE_PARALLEL10)
		return 1;
	return (u32)(kind - KCHASE_CHASE_PARALLEL2 + 2);
}

u32 kchase_chase_slot_bytes(const struct kchase_settings *job)
{
	switch (KNOB(job, KIND)) {
	case KCHASE_CHASE_INCR:
		return 16;
	case KCHASE_CHASE_MOVDQA:
	case KCHASE_CHASE_MOVNTDQA:
	case KCHASE_CHASE_CRITWORD:
	case KCHASE_CHASE_CRITWORD2:
		return 64;
	default:
		return 8;
	}
}

/* A slot that is not aligned could straddle two cache lines, or two pages. */
static int check_aligned(const char *name, u64 value, u32 slot_bytes,
			 struct kchase_error *error)
{
	if (value % slot_bytes == 0)
		return 0;
	return kchase_refuse(
		error, -EINVAL,
		"chase: %s %llu is not valid: it must be a multiple of %u for this kind",
		name, value, slot_bytes);
}

int kchase_settle_chase(struct kchase_settings *job, struct kchase_error *error)
{
	u64 chains = KNOB(job, THREADS) * kchase_chase_parallelism(job);
	u64 stride = KNOB(job, STRIDE), size = KNOB(job, SIZE);
	u64 locality = KNOB(job, TLB_LOCALITY), kind = KNOB(job, KIND);
	u32 slot_bytes = kchase_chase_slot_bytes(job);

	if (stride < chains * slot_bytes)
		return kchase_refuse(
			error, -ERANGE,
			"chase: stride %llu is too small: it must be at least %llu, for %llu chains of %u bytes",
			stride, chains * slot_bytes, chains, slot_bytes);
	if (check_aligned("stride", stride, slot_bytes, error) ||
	    check_aligned("offset", KNOB(job, OFFSET), slot_bytes, error))
		return -EINVAL;
	if ((kind == KCHASE_CHASE_CRITWORD || kind == KCHASE_CHASE_CRITWORD2) &&
	    (!job->kind_arg || job->kind_arg % 8))
		return kchase_refuse(
			error, -EINVAL,
			"chase: the N of this kind is an offset in a cache line: it must be a multiple of 8 from 8 to 56, not %u",
			job->kind_arg);

	if (locality > size)
		locality = size;
	locality = locality < stride ? stride : locality - locality % stride;
	KNOB(job, TLB_LOCALITY) = locality;
	KNOB(job, SIZE) = size < locality ? locality : size - size % locality;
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
	u64 kind = KNOB(job, KIND), threads = KNOB(job, THREADS);
	bool shared = kind == KCHASE_LOCK_RWLOCK || kind == KCHASE_LOCK_RWSEM;
	char hold[KCHASE_UNIT_LEN], most[KCHASE_UNIT_LEN];

	if (KNOB(job, HOLD) * threads > MAX_QUEUE_NS)
		return kchase_refuse(
			error, -ERANGE,
			"lock: hold %s could trip a watchdog: hold times threads must be at most 100ms, so %s with %llu threads",
			kchase_format_time(hold, KNOB(job, HOLD)),
			kchase_format_time(most, MAX_QUEUE_NS / threads),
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

	if (KNOB(job, SIZE) < least)
		return kchase_refuse(
			error, -ERANGE,
			"stream: size %s is too small: it must be at least %s, a block for each array of each thread",
			kchase_format_size(size, KNOB(job, SIZE)),
			kchase_format_size(limit, least));
	KNOB(job, SIZE) -= KNOB(job, SIZE) % least;
	return 0;
}
