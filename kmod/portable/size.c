// SPDX-License-Identifier: GPL-2.0-or-later
/* The default size of an arena, and how any size suits the caches. */
#include <kchase/machine.h>

#define MIB	   (1ULL << 20)
#define LINE_BYTES 64

/* As STREAM asks: what is touched is four times what the caches hold. */
#define PAST_CACHES 4

/* For a machine that does not say. Few have more in one cache. */
#define ASSUMED_LLC_BYTES (128 * MIB)

/* Unless it is told to pass on the host's, QEMU makes up this, or less. */
#define MADE_UP_LLC_BYTES (16 * MIB)

/* All caches of a large host, over which a guest's vCPUs may be spread. */
#define HOST_LLC_BYTES (1024 * MIB)

/* A default lies between these, memory allowing. */
#define LEAST_BYTES (256 * MIB)
#define MOST_BYTES  (16384 * MIB)

static bool has_arena(const struct kchase_settings *job)
{
	return kchase_knob_by_id(job->schema, KCHASE_A_KNOB_PAGES);
}

/* A chain touches one line of each element, and each cache holds its own copy. */
static u64 chase_wants(const struct kchase_settings *job, u64 llc_bytes)
{
	u64 stride = KNOB(job, LONGER) ? 0 : KNOB(job, STRIDE);

	return PAST_CACHES * (llc_bytes / LINE_BYTES) *
	       kchase_max(stride, LINE_BYTES);
}

/* The caches that a guest is shown need not be those that its vCPUs run on. */
static u64 stream_wants(const struct kchase_settings *job, u64 llc_bytes,
			u64 llcs, bool guest)
{
	u64 spread = kchase_min(KNOB(job, THREADS) * llc_bytes, HOST_LLC_BYTES);

	return PAST_CACHES * kchase_max(llcs * llc_bytes, guest ? spread : 0);
}

u64 kchase_wanted_bytes(const struct kchase_settings *job,
			const struct kchase_environment *environment, u64 llcs)
{
	bool guest = strcmp(environment->hypervisor, "none") != 0;
	u64 llc_bytes = environment->llc_bytes, bytes;

	if (llc_bytes == KCHASE_NONE || (guest && environment->emulated != 1 &&
					 llc_bytes <= MADE_UP_LLC_BYTES))
		llc_bytes = ASSUMED_LLC_BYTES;
	bytes = kchase_workload_of(job) == KCHASE_CHASE ?
			chase_wants(job, llc_bytes) :
			stream_wants(job, llc_bytes, llcs, guest);
	return kchase_max(kchase_min(bytes, MOST_BYTES),
			  kchase_max(LEAST_BYTES, 2 * KNOB(job, HOT)));
}

/* What is available includes the page cache, so a large machine keeps half. */
u64 kchase_room_bytes(u64 available_bytes)
{
	return kchase_max(available_bytes / 2,
			  kchase_min(available_bytes / 8 * 7, LEAST_BYTES));
}

/* The steps are wide, so that like guests seldom differ by one. */
u64 kchase_fit_bytes(u64 wanted, u64 room)
{
	u64 most = kchase_max(room, MIB);

	return wanted <= room ? wanted : most & 3ULL << (fls64(most) - 2);
}

static u64 count_llcs(const struct kchase_settings *job,
		      struct kchase_machine *machine)
{
	u64 llcs = 0;
	u32 i;

	for (i = 0; i < machine->environment->cpus; i++)
		machine->cpus[i].own = 0;
	for (i = 0; i < job->cpus.count; i++) {
		const struct kchase_cpu *cpu =
			kchase_machine_cpu(machine, job->cpus.cpu[i]);

		llcs += cpu && !machine->cpus[cpu->llc].own++;
	}
	return kchase_max(kchase_min(llcs, KNOB(job, THREADS)), 1);
}

/* The largest arena whose share fits on each of the nodes that @job names. */
static u64 nodes_bytes(const struct kchase_settings *job,
		       const struct kchase_machine *machine)
{
	const struct kchase_nodes *nodes = &job->nodes;
	u64 bytes = U64_MAX, weights = 0;
	u32 i;

	for (i = 0; i < nodes->count; i++)
		weights += nodes->weight[i];
	for (i = 0; i < nodes->count; i++)
		if (nodes->node[i] < machine->nr_nodes)
			bytes = kchase_min(
				bytes,
				kchase_muldiv(
					machine->node_bytes[nodes->node[i]],
					weights, nodes->weight[i]));
	return bytes;
}

static void describe(const struct kchase_settings *job, u64 llc_bytes, u64 llcs,
		     struct kchase_figures *figures)
{
	u64 touched = KNOB(job, SIZE), stride = KNOB(job, STRIDE);
	u64 chains = (KNOB(job, THREADS) + llcs - 1) / llcs *
		     kchase_chase_parallelism(job);
	bool chase = kchase_workload_of(job) == KCHASE_CHASE;

	if (chase && !KNOB(job, LONGER))
		touched = touched / stride *
			  kchase_min(chains * LINE_BYTES, stride);
	FIGURE(figures, TOUCHED_BYTES) = touched;
	if (llc_bytes == KCHASE_NONE)
		return;
	FIGURE(figures, CACHE_BYTES) = chase ? llc_bytes : llcs * llc_bytes;
	FIGURE(figures, FITS_IN_CACHE) = touched <=
					 FIGURE(figures, CACHE_BYTES);
}

int kchase_spec_size(struct kchase_spec *spec, struct kchase_machine *machine,
		     struct kchase_figures *figures, struct kchase_error *error)
{
	const struct kchase_environment *environment = machine->environment;
	u64 left = machine->available_bytes;
	u32 i, takers = 0;
	int err = 0;

	for (i = 0; i < spec->nr_jobs; i++) {
		left -= kchase_min(left, kchase_job_bytes(&spec->jobs[i]));
		takers += KNOB(&spec->jobs[i], SIZE) == KCHASE_NONE;
	}
	for (i = 0; !err && i < spec->nr_jobs; i++, figures++) {
		struct kchase_settings *job = &spec->jobs[i];
		u64 llcs = count_llcs(job, machine);

		kchase_figures_clear(figures);
		if (KNOB(job, SIZE) == KCHASE_NONE) {
			u64 all = kchase_min(left, nodes_bytes(job, machine));
			u64 room = kchase_room_bytes(all / takers);

			FIGURE(figures, ROOM_BYTES) = room;
			KNOB(job, SIZE) = kchase_fit_bytes(
				kchase_wanted_bytes(job, environment, llcs),
				room);
			err = job->schema->settle(job, error);
		}
		if (has_arena(job))
			describe(job, environment->llc_bytes, llcs, figures);
	}
	return err;
}
