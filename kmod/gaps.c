// SPDX-License-Identifier: GPL-2.0
#include <linux/timex.h>

#include <kchase/math.h>

#include "environment.h"
#include "run.h"
#include "trace.h"
#include "workload.h"

/* Tries at reading both clocks with no interruption in between. */
#define PAIRING_TRIES 4

/* Keeping a gap takes less than this, even emulated and traced. */
#define KEEPING_NS (50 * NSEC_PER_USEC)

/* A struct kchase_gap, less what a reader can work out. */
struct kchase_gap_slot {
	u64 end_ns;
	u64 end_cycles;
	u64 length_ns;
	u64 span_ns;
	u64 wait_ns;
	u64 total_ns;
	u32 cpu;
	enum kchase_role role;
};

static const struct {
	const char *lock;
	u64 next;
	bool waits;
} roles[] = {
	[KCHASE_ROLE_NONE] = { "none", KCHASE_NONE, false },
	[KCHASE_ROLE_UNKNOWN] = { "", KCHASE_NONE, false },
	[KCHASE_ROLE_HOLDER] = { "holder", KCHASE_NONE, false },
	[KCHASE_ROLE_WAITER] = { "waiter", KCHASE_NONE, true },
	[KCHASE_ROLE_BEHIND] = { "waiter", false, true },
	[KCHASE_ROLE_NEXT] = { "waiter", true, true },
};

/* A short window has room for few gaps, besides the two that its edges cut. */
static u64 nr_slots(const struct kchase_job *job)
{
	u64 fit = job->run->duration_ns / KNOB(job->knobs, PREEMPT_THRESHOLD);

	return min(KNOB(&job->run->spec.options, KEEP_GAPS), fit + 2) + 1;
}

u64 kchase_gaps_bytes(const struct kchase_job *job)
{
	return nr_slots(job) * sizeof(struct kchase_gap_slot);
}

/* Returns the time at which the CPU's counter was @cycles. */
static u64 read_both_clocks(const struct kchase_worker *worker, u64 *cycles)
{
	const struct kchase_clock *clock = &worker->run->window.clock;
	u64 close_ns =
		4 * clock->cost_ns + clock->resolution_ns + NSEC_PER_USEC;
	unsigned int tries = PAIRING_TRIES;
	u64 before_ns, took_ns;

	do {
		before_ns = kchase_now(worker);
		*cycles = get_cycles();
		took_ns = kchase_span(before_ns, kchase_now(worker));
	} while (took_ns > close_ns && --tries);
	return before_ns + took_ns / 2;
}

void kchase_gaps_begin(struct kchase_worker *worker)
{
	struct kchase_gaps *gaps = &worker->gaps;

	gaps->nr_slots = nr_slots(worker->job);
	gaps->threshold_ns = KNOB(worker->job->knobs, PREEMPT_THRESHOLD);
	gaps->first_ns = read_both_clocks(worker, &gaps->first_cycles);
	gaps->seen_ns = kchase_opened_ns(worker->run);
}

/*
 * The counter is read a little after the gap's end, or long after if the window
 * cut the gap. So it is set back. Its rate over the run is the last resort, as a
 * paused guest's counter may run on while its clock stands.
 */
static u64 cycles_at(const struct kchase_worker *worker, u64 end_ns)
{
	const struct kchase_gaps *gaps = &worker->gaps;
	u64 cycles, now_ns = read_both_clocks(worker, &cycles);
	u64 back, ago_ns = kchase_span(end_ns, now_ns);
	u32 khz = kchase_cycles_khz();

	if (khz)
		back = kchase_muldiv(ago_ns, khz, NSEC_PER_MSEC);
	else
		back = kchase_muldiv(ago_ns,
				     kchase_span(gaps->first_cycles, cycles),
				     kchase_span(gaps->first_ns, now_ns));
	return back < cycles ? cycles - back : KCHASE_NONE;
}

/* Sets all but what depends on the reader. */
static void describe(const struct kchase_worker *worker,
		     const struct kchase_gap_slot *slot, u64 number,
		     struct kchase_gap *gap)
{
	*gap = (struct kchase_gap){
		.job = worker->job->index,
		.thread = worker->index,
		.cpu = slot->cpu,
		.start_ns = kchase_monotonic(worker->run,
					     slot->end_ns - slot->length_ns),
		.length_ns = slot->length_ns,
		.span_ns = slot->span_ns,
		.end_cycles = slot->end_cycles,
		.next = roles[slot->role].next,
		.wait_ns = roles[slot->role].waits ? slot->wait_ns :
						     KCHASE_NONE,
		.number = number,
		.total_ns = slot->total_ns,
	};
	strscpy(gap->lock, roles[slot->role].lock, sizeof(gap->lock));
}

static void keep(struct kchase_worker *worker, struct kchase_gap_slot *slot)
{
	struct kchase_gaps *gaps = &worker->gaps;
	struct kchase_gap gap;

	kchase_add(&gaps->total_ns, slot->length_ns);
	slot->total_ns = gaps->total_ns;
	/* Pairs with copy_slot(): the count that condemns a slot shows first. */
	smp_wmb();
	gaps->slots[gaps->count % gaps->nr_slots] = *slot;
	/* Pairs with count_of(): the slot is written before it counts. */
	smp_store_release(&gaps->count, gaps->count + 1);

	kchase_trace_start(worker->run, slot->end_ns);
	if (trace_kchase_gap_enabled()) {
		describe(worker, slot, gaps->count, &gap);
		trace_kchase_gap(&gap);
	}
}

noinline void kchase_gap_add(struct kchase_worker *worker,
			     const struct kchase_delay *delay)
{
	const struct kchase_window *window = &worker->run->window;
	struct kchase_gap_slot slot = {
		.end_ns = min(delay->to_ns, READ_ONCE(window->end_ns)),
		.length_ns = delay->lost_ns,
		.cpu = raw_smp_processor_id(),
		.role = delay->role,
	};
	u64 seen_ns = max(worker->gaps.seen_ns, delay->to_ns), now_ns;

	/* A stop may have moved the window's end since the loss was counted. */
	slot.end_ns = max(slot.end_ns, window->start_ns + slot.length_ns);
	slot.span_ns = max(slot.length_ns,
			   kchase_span(max(delay->from_ns, window->start_ns),
				       slot.end_ns));
	slot.wait_ns = max(slot.span_ns,
			   kchase_span(max(delay->asked_ns, window->start_ns),
				       slot.end_ns));
	if (slot.span_ns) {
		slot.end_cycles = cycles_at(worker, slot.end_ns);
		keep(worker, &slot);
	}

	/* With a low threshold, keeping one gap would else cause the next. */
	now_ns = kchase_now(worker);
	worker->gaps.seen_ns = now_ns - seen_ns < KEEPING_NS ? now_ns : seen_ns;
}

void kchase_gap_add_overrun(struct kchase_worker *worker, u64 from_ns,
			    u64 to_ns, u64 over_ns)
{
	struct kchase_delay delay = { from_ns, to_ns,
				      .role = worker->gaps.batch_role };

	kchase_window_clip(&worker->run->window, to_ns - over_ns, to_ns,
			   &delay.lost_ns);
	if (delay.lost_ns)
		kchase_gap_add(worker, &delay);
}

static u64 count_of(const struct kchase_gaps *gaps)
{
	/* Pairs with keep(). */
	return smp_load_acquire(&gaps->count);
}

/* Copies the first gap after @number that is still kept, and returns its own. */
static u64 copy_slot(const struct kchase_gaps *gaps, u64 number,
		     struct kchase_gap_slot *slot)
{
	u64 kept = gaps->nr_slots - 1, count = count_of(gaps);

	do {
		number = max(number, count - min(count, kept));
		/* A torn copy is thrown away below. */
		*slot = data_race(gaps->slots[number % gaps->nr_slots]);
		/* Pairs with keep(): a slot being overwritten is seen to be. */
		smp_rmb();
		count = count_of(gaps);
	} while (count - number > kept);
	return number + 1;
}

u64 kchase_gaps_count(const struct kchase_run *run, u32 thread)
{
	if (!run || thread >= run->nr_workers)
		return KCHASE_NONE;
	return count_of(&run->workers[thread].gaps);
}

bool kchase_gaps_read(struct kchase_run *run, u32 thread,
		      const struct kchase_gaps_read *read,
		      struct kchase_gap *gap)
{
	const struct kchase_worker *worker = &run->workers[thread];
	struct kchase_gap_slot slot;
	u64 number = 0;

	mutex_lock(&run->lock);
	if (!run->evicted)
		number = copy_slot(&worker->gaps, read->number, &slot);
	mutex_unlock(&run->lock);
	if (!number)
		return false;
	describe(worker, &slot, number, gap);
	gap->dropped = number - 1 - read->number;
	gap->dropped_ns =
		kchase_span(read->total_ns, slot.total_ns - slot.length_ns);
	return true;
}
