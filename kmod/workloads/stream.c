// SPDX-License-Identifier: GPL-2.0
/* stream: memory bandwidth. Each thread sweeps arrays of its own, by blocks. */
#include "arena.h"
#include "workload.h"

#define BLOCK_WORDS (KCHASE_STREAM_BLOCK / sizeof(u64))
#define LINE_WORDS  8

/**
 * struct streamer - one thread
 * @base: where in the arena its first array starts; the others follow
 * @array_bytes: the size of each
 * @at: the next block's offset in each
 * @sum: of all that was read
 */
struct streamer {
	u64 base;
	u64 array_bytes;
	u64 at;
	u64 sum;
};

static int stream_check(struct kchase_job *job, struct kchase_error *error)
{
	return kchase_arena_check(job, KNOB(job->knobs, SIZE), error);
}

static u64 stream_memory(const struct kchase_job *job)
{
	return kchase_arena_memory(job, KNOB(job->knobs, SIZE));
}

static int stream_create(struct kchase_job *job)
{
	WRITE_ONCE(job->setup_units,
		   KCHASE_ARENA_UNITS(KNOB(job->knobs, SIZE)));
	return kchase_arena_create(job->data, job, KNOB(job->knobs, SIZE));
}

static int stream_fill(struct kchase_worker *worker)
{
	return kchase_arena_fill(worker->job->data, worker);
}

static int stream_map(struct kchase_worker *worker)
{
	return kchase_arena_map(worker->job->data, worker);
}

static int stream_prepare(struct kchase_worker *worker)
{
	const struct kchase_job *job = worker->job;
	u64 share = KNOB(job->knobs, SIZE) / job->nr_workers;
	struct streamer *streamer = worker->data;

	streamer->base = share * worker->index;
	streamer->array_bytes = share / kchase_stream_arrays(job->knobs);
	return 0;
}

/* Word by word, so that no kind becomes a memset() or memcpy() of its own. */
static __always_inline u64 move_block(u64 *a, const u64 *b, const u64 *c,
				      u64 sum, enum kchase_stream_kind kind)
{
	size_t line, i;

	for (line = 0; line < BLOCK_WORDS; line += LINE_WORDS) {
		u64 part = 0;

#pragma GCC unroll 128
		for (i = 0; i < LINE_WORDS; i++) {
			size_t n = line + i;

			if (kind == KCHASE_STREAM_READ)
				part += READ_ONCE(a[n]);
			else if (kind == KCHASE_STREAM_WRITE)
				WRITE_ONCE(a[n], (unsigned long)a);
			else if (kind == KCHASE_STREAM_COPY)
				WRITE_ONCE(a[n], b[n]);
			else
				WRITE_ONCE(a[n], b[n] + 3 * c[n]);
		}
		sum += part;
	}
	return sum;
}

static __always_inline u64 sweep(struct kchase_worker *worker, u64 ops,
				 enum kchase_stream_kind kind)
{
	const struct kchase_arena *arena = worker->job->data;
	u64 delay_ns = KNOB(worker->job->knobs, DELAY), done = 0;
	struct streamer *streamer = worker->data;
	unsigned long tick = kchase_tick();

	do {
		u64 at = streamer->base + streamer->at;
		u64 *a = kchase_chunks_at(arena->chunks, at), *b = a, *c = a;

		if (kind >= KCHASE_STREAM_COPY)
			b = kchase_chunks_at(arena->chunks,
					     at + streamer->array_bytes);
		if (kind == KCHASE_STREAM_TRIAD)
			c = kchase_chunks_at(arena->chunks,
					     at + 2 * streamer->array_bytes);
		streamer->sum = move_block(a, b, c, streamer->sum, kind);
		streamer->at += KCHASE_STREAM_BLOCK;
		if (streamer->at == streamer->array_bytes)
			streamer->at = 0;
		if (delay_ns)
			kchase_think(worker, delay_ns);
	} while (++done < ops && kchase_tick() == tick);
	return done;
}

#define STREAM_LOOP(name, kind)                                                \
	static noinline u64 kchase_stream_##name(struct kchase_worker *worker, \
						 u64 ops)                      \
	{                                                                      \
		return sweep(worker, ops, kind);                               \
	}

STREAM_LOOP(read, KCHASE_STREAM_READ);
STREAM_LOOP(write, KCHASE_STREAM_WRITE);
STREAM_LOOP(copy, KCHASE_STREAM_COPY);
STREAM_LOOP(triad, KCHASE_STREAM_TRIAD);

static kchase_batch_fn *stream_batch(const struct kchase_job *job)
{
	static kchase_batch_fn *const loops[KCHASE_NR_STREAM_KINDS] = {
		[KCHASE_STREAM_READ] = kchase_stream_read,
		[KCHASE_STREAM_WRITE] = kchase_stream_write,
		[KCHASE_STREAM_COPY] = kchase_stream_copy,
		[KCHASE_STREAM_TRIAD] = kchase_stream_triad,
	};

	return loops[KNOB(job->knobs, KIND)];
}

static void stream_release(struct kchase_job *job)
{
	kchase_arena_free(job->data);
}

static int stream_report(struct kchase_job *job,
			 struct kchase_job_result *result)
{
	kchase_arena_report(job->data, &result->stats);
	result->stats.bytes_per_op =
		(u64)kchase_stream_arrays(job->knobs) * KCHASE_STREAM_BLOCK;
	return 0;
}

const struct kchase_workload kchase_stream_workload = {
	.job_bytes = sizeof(struct kchase_arena),
	.worker_bytes = sizeof(struct streamer),
	.check = stream_check,
	.memory = stream_memory,
	.create = stream_create,
	.steps = { stream_fill, stream_map, stream_prepare },
	.batch = stream_batch,
	.release = stream_release,
	.report = stream_report,
};
