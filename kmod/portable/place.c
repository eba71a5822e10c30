// SPDX-License-Identifier: GPL-2.0-or-later
/* How many threads each job has, and which CPU each of them gets. */
#include <kchase/machine.h>

#define for_each_machine_cpu(cpu, machine) \
	for ((cpu) = (machine)->cpus;      \
	     (cpu) < (machine)->cpus + (machine)->environment->cpus; (cpu)++)

struct kchase_cpu *kchase_machine_cpu(const struct kchase_machine *machine,
				      u32 id)
{
	struct kchase_cpu *cpu;

	for_each_machine_cpu(cpu, machine)
		if (cpu->id == id)
			return cpu;
	return NULL;
}

static void take(struct kchase_machine *machine, struct kchase_cpu *cpu)
{
	cpu->own++;
	cpu->load++;
	machine->cpus[cpu->core].core_load++;
	machine->cpus[cpu->llc].llc_load++;
}

static void take_list(struct kchase_machine *machine,
		      const struct kchase_cpus *list, u64 threads)
{
	u64 i;

	for (i = 0; list->count && i < threads; i++) {
		struct kchase_cpu *cpu =
			kchase_machine_cpu(machine, list->cpu[i % list->count]);

		if (cpu)
			take(machine, cpu);
	}
}

static void begin_job(struct kchase_machine *machine)
{
	struct kchase_cpu *cpu;

	for_each_machine_cpu(cpu, machine)
		cpu->own = 0;
}

/*
 * The CPU with the lowest rank is taken. A job uses every CPU before it uses one
 * again, and whole cores before their siblings. The first CPU has the most
 * interrupts, so it comes last, and its core last of all cores.
 */
static u64 rank_of(const struct kchase_machine *machine,
		   const struct kchase_cpu *cpu, bool spread)
{
	const u64 keys[] = { cpu->own, cpu->load,
			     machine->cpus[cpu->core].core_load,
			     spread ? machine->cpus[cpu->llc].llc_load : 0,
			     !cpu->core + (cpu == machine->cpus) };
	u64 rank = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++)
		rank = rank * 4 * KCHASE_MAX_THREADS + keys[i];
	return rank;
}

/* With @spread, it evens out the caches too. It is @avoid only if there is no other. */
static u16 take_best(struct kchase_machine *machine, bool spread, u32 avoid)
{
	struct kchase_cpu *cpu, *best = machine->cpus;
	u64 least = U64_MAX;

	for_each_machine_cpu(cpu, machine) {
		u64 rank = rank_of(machine, cpu, spread);

		if (cpu->id != avoid && rank < least) {
			least = rank;
			best = cpu;
		}
	}
	take(machine, best);
	return best->id;
}

static void choose_cpus(struct kchase_settings *job,
			struct kchase_machine *machine)
{
	/* A pingpong with too few threads for all CPUs still finds the farthest. */
	bool spread = kchase_workload_of(job) == KCHASE_PINGPONG &&
		      !kchase_knob_given(job, KCHASE_A_KNOB_THREADS);
	/* No thread calls or wakes itself. */
	u32 avoid = job->targets.count == 1 ? job->targets.cpu[0] : U32_MAX;
	struct kchase_cpus *list = &job->cpus;
	struct kchase_cpu *cpu;
	u32 i, lap;

	begin_job(machine);
	if (KNOB(job, UNPINNED)) {
		for_each_machine_cpu(cpu, machine)
			if (list->count < KCHASE_MAX_THREADS)
				list->cpu[list->count++] = cpu->id;
		return;
	}
	for (i = 0; i < KNOB(job, THREADS); i++)
		take_best(machine, spread, avoid);
	for (lap = 0; list->count < KNOB(job, THREADS); lap++)
		for_each_machine_cpu(cpu, machine)
			if (cpu->own > lap)
				list->cpu[list->count++] = cpu->id;
}

static void repeat_list(struct kchase_cpus *list, u32 count)
{
	u32 i;

	for (i = list->count; i < count; i++)
		list->cpu[i] = list->cpu[i - list->count];
	list->count = count;
}

static bool has_wakers(const struct kchase_settings *job)
{
	return kchase_workload_of(job) == KCHASE_WAKE &&
	       KNOB(job, KIND) == KCHASE_WAKE_IPI;
}

static void place_wakers(struct kchase_settings *job,
			 struct kchase_machine *machine)
{
	struct kchase_cpus *wakers = &job->targets;
	u32 i;

	begin_job(machine);
	for (i = 0; !wakers->count && i < KNOB(job, THREADS); i++)
		wakers->cpu[i] = take_best(
			machine, false,
			job->cpus.cpu[i % kchase_max(job->cpus.count, 1)]);
	repeat_list(wakers, KNOB(job, THREADS));
	KNOB(job, WAKERS) = wakers->count;
}

/* The @takers that are left share the CPUs that no job has. */
static u64 lock_threads(const struct kchase_settings *job,
			const struct kchase_machine *machine, u32 takers,
			u64 most)
{
	u64 idle = 0, least = kchase_min(machine->environment->cpus, 2);
	const struct kchase_cpu *cpu;

	for_each_machine_cpu(cpu, machine)
		idle += !cpu->load;
	if (KNOB(job, HOLD))
		most = kchase_min(most, KCHASE_MAX_QUEUE_NS / KNOB(job, HOLD));
	return kchase_min(kchase_max(idle / takers, least), most);
}

#define for_each_job(job, spec)                                            \
	for ((job) = (spec)->jobs; (job) < (spec)->jobs + (spec)->nr_jobs; \
	     (job)++)

/* Counts the threads that are fixed, and the @takers of the CPUs that remain. */
static int count_threads(struct kchase_spec *spec, u64 cpus, u64 *total,
			 u32 *takers, struct kchase_error *error)
{
	struct kchase_settings *job;

	for_each_job(job, spec) {
		if (kchase_workload_of(job) == KCHASE_PINGPONG &&
		    KNOB(job, THREADS) == KCHASE_NONE)
			KNOB(job, THREADS) = kchase_max(
				kchase_min(cpus, KCHASE_MAX_PLAYERS), 2);
		if (KNOB(job, THREADS) == KCHASE_NONE)
			++*takers;
		else
			*total += KNOB(job, THREADS);
	}
	if (*total + *takers <= KCHASE_MAX_THREADS)
		return 0;
	return kchase_refuse(
		error, -ERANGE,
		"threads add up to %llu over all jobs: the limit is %d",
		*total + *takers, KCHASE_MAX_THREADS);
}

int kchase_spec_place(struct kchase_spec *spec, struct kchase_machine *machine,
		      struct kchase_error *error)
{
	struct kchase_settings *job;
	u32 takers = 0;
	u64 total = 0;
	int err = count_threads(spec, machine->environment->cpus, &total,
				&takers, error);

	if (err)
		return err;
	for_each_job(job, spec) {
		if (!KNOB(job, UNPINNED))
			take_list(machine, &job->cpus, KNOB(job, THREADS));
		take_list(machine, &job->targets,
			  has_wakers(job) ? KNOB(job, THREADS) :
					    job->targets.count);
	}
	for_each_job(job, spec)
		if (!job->cpus.count && KNOB(job, THREADS) != KCHASE_NONE)
			choose_cpus(job, machine);
	for_each_job(job, spec)
		if (has_wakers(job))
			place_wakers(job, machine);
	for_each_job(job, spec) {
		if (KNOB(job, THREADS) == KCHASE_NONE) {
			KNOB(job, THREADS) = lock_threads(
				job, machine, takers,
				(KCHASE_MAX_THREADS - total) / takers);
			total += KNOB(job, THREADS);
			takers--;
			choose_cpus(job, machine);
		}
		if (!KNOB(job, UNPINNED))
			repeat_list(&job->cpus, KNOB(job, THREADS));
		KNOB(job, CPUS) = job->cpus.count;
		if (KNOB(job, PREEMPT_THRESHOLD) == KCHASE_NONE)
			KNOB(job, PREEMPT_THRESHOLD) = kchase_least_delay_ns(
				job, machine->environment);
	}
	return 0;
}
