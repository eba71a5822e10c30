/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The workloads as users see them: their names, their knobs and their kinds. */
#ifndef KCHASE_SCHEMAS_H
#define KCHASE_SCHEMAS_H

#include <kchase/knob.h>

#define KCHASE_MAX_WINDOW_NS (366ULL * 24 * 3600 * NSEC_PER_SEC)

/* A stream operation moves this much of each of its arrays. */
#define KCHASE_STREAM_BLOCK 4096

#define KCHASE_MAX_PARALLEL 10

enum kchase_workload_id {
	KCHASE_CHASE,
	KCHASE_LOCK,
	KCHASE_IPI,
	KCHASE_MMAP,
	KCHASE_STREAM,
	KCHASE_PINGPONG,
	KCHASE_JITTER,
	KCHASE_WAKE,
	KCHASE_EXIT,
	KCHASE_NR_WORKLOADS
};

enum kchase_chase_kind {
	KCHASE_CHASE_SIMPLE,
	KCHASE_CHASE_WORK,
	KCHASE_CHASE_INCR,
	KCHASE_CHASE_PARALLEL2,
	KCHASE_CHASE_PARALLEL10 = KCHASE_CHASE_PARALLEL2 + 8,
	KCHASE_CHASE_T0,
	KCHASE_CHASE_T1,
	KCHASE_CHASE_T2,
	KCHASE_CHASE_NTA,
	KCHASE_CHASE_MOVDQA,
	KCHASE_CHASE_MOVNTDQA,
	KCHASE_CHASE_CRITWORD,
	KCHASE_CHASE_CRITWORD2,
	KCHASE_CHASE_BRANCH,
	KCHASE_NR_CHASE_KINDS
};

enum kchase_lock_kind {
	KCHASE_LOCK_IRQSAVE,
	KCHASE_LOCK_SPIN,
	KCHASE_LOCK_TICKET,
	KCHASE_LOCK_TAS,
	KCHASE_LOCK_RWLOCK,
	KCHASE_LOCK_MUTEX,
	KCHASE_LOCK_RWSEM,
	KCHASE_LOCK_ATOMIC,
	KCHASE_LOCK_BROKEN,
	KCHASE_NR_LOCK_KINDS
};

enum kchase_stream_kind {
	KCHASE_STREAM_READ,
	KCHASE_STREAM_WRITE,
	KCHASE_STREAM_COPY,
	KCHASE_STREAM_TRIAD,
	KCHASE_NR_STREAM_KINDS
};

/* Each is twice as wide as the one before. */
enum kchase_vector {
	KCHASE_VECTOR_OFF,
	KCHASE_VECTOR_128,
	KCHASE_VECTOR_256,
	KCHASE_VECTOR_512,
	KCHASE_NR_VECTORS
};

enum kchase_wake_kind {
	KCHASE_WAKE_TIMER,
	KCHASE_WAKE_IPI,
	KCHASE_NR_WAKE_KINDS
};

/* Each kind that the VMM serves follows the one that the host's kernel does. */
enum kchase_exit_kind {
	KCHASE_EXIT_CPUID,
	KCHASE_EXIT_MSR,
	KCHASE_EXIT_HYPERCALL,
	KCHASE_EXIT_SYSREG,
	KCHASE_EXIT_IO,
	KCHASE_EXIT_IO_USER,
	KCHASE_EXIT_MMIO,
	KCHASE_EXIT_MMIO_USER,
	KCHASE_NR_EXIT_KINDS
};

enum kchase_fill_kind {
	KCHASE_FILL_SPARSE,
	KCHASE_FILL_ZERO,
	KCHASE_FILL_RANDOM,
	KCHASE_FILL_COMPRESS,
	KCHASE_FILL_DUP,
	KCHASE_NR_FILLS
};

enum kchase_pages {
	KCHASE_PAGES_BASE,
	KCHASE_PAGES_LARGE,
	KCHASE_NR_PAGES
};

/* A lock's waiters may spin with interrupts off for a hold of every thread. */
#define KCHASE_MAX_QUEUE_NS (100ULL * NSEC_PER_MSEC)

/* The threads of a pingpong. */
#define KCHASE_MAX_PLAYERS 256

extern const struct kchase_schema kchase_run_schema;
extern const struct kchase_schema kchase_schemas[KCHASE_NR_WORKLOADS];

static inline enum kchase_workload_id
kchase_workload_of(const struct kchase_settings *job)
{
	return (enum kchase_workload_id)(job->schema - kchase_schemas);
}

/* Returns the workload's schema, or NULL with a list of those that exist. */
const struct kchase_schema *kchase_schema_find(const char *name,
					       struct kchase_error *error);

/* How many chains each thread of a chase follows at once; 1 for other jobs. */
u32 kchase_chase_parallelism(const struct kchase_settings *job);

/* The room in bytes that one chain of a chase needs within the stride. */
u32 kchase_chase_slot_bytes(const struct kchase_settings *job);

/* The bytes of links in each stride of a chase. */
u64 kchase_chase_link_bytes(const struct kchase_settings *job);

/* How many arrays a stream's kind works on. */
u32 kchase_stream_arrays(const struct kchase_settings *job);

/* The memory that the knobs of a settled @job ask for. A size of auto is none. */
u64 kchase_job_bytes(const struct kchase_settings *job);

/* The rules of the schemas; see struct kchase_schema. */
int kchase_settle_run(struct kchase_settings *run, struct kchase_error *error);
int kchase_settle_chase(struct kchase_settings *job,
			struct kchase_error *error);
int kchase_settle_lock(struct kchase_settings *job, struct kchase_error *error);
int kchase_settle_mmap(struct kchase_settings *job, struct kchase_error *error);
int kchase_settle_stream(struct kchase_settings *job,
			 struct kchase_error *error);
int kchase_settle_wake(struct kchase_settings *job, struct kchase_error *error);

#endif /* KCHASE_SCHEMAS_H */
