// SPDX-License-Identifier: GPL-2.0
/*
 * pingpong: how long a cache line takes from one CPU to another.
 *
 * The threads meet in the rounds of a round-robin tournament. Each pair has a
 * line with a counter, which the lower thread makes odd and the higher even.
 * All threads go through the rounds in one order, so none can wait in a circle.
 */
#include "workload.h"

/* Round trips of one meeting. The first is not timed: it waits for the partner. */
#define TRIPS 257

/* Looks at the line before a waiting thread goes to see about a stop. */
#define SPINS 16384

struct line {
	u64 count;
} __aligned(KCHASE_APART);

struct score {
	u64 meetings;
	u64 total_ns;
	u64 best_ns;
};

/**
 * struct player - one thread
 * @round: of the tournament
 * @partner: in this round
 * @line: that they share, or NULL between meetings
 * @expected: the count that makes it this thread's turn
 * @turns: taken in this meeting
 * @began_ns: when the timed trips began
 * @scores: with each higher thread
 * @lines: likewise; so each line is on the node of one of its two CPUs
 */
struct player {
	u32 round;
	u32 partner;
	struct line *line;
	u64 expected;
	u32 turns;
	u64 began_ns;
	struct score scores[KCHASE_MAX_PLAYERS];
	struct line lines[KCHASE_MAX_PLAYERS];
};

static u32 nr_pairs(const struct kchase_job *job)
{
	return job->nr_workers * (job->nr_workers - 1) / 2;
}

static int pingpong_check(struct kchase_job *job, struct kchase_error *error)
{
	struct kchase_worker *worker;

	kchase_for_each_worker(worker, job)
		if (!worker->first_on_cpu)
			return kchase_refuse(
				error, -EINVAL,
				"pingpong: threads and cpus put two threads on CPU %u: the limit is one on each of the %u online CPUs",
				worker->cpu, num_online_cpus());
	return 0;
}

/*
 * Among an odd number of seats, those that add up to the round meet, and one is
 * left over. It meets the extra thread of an even count, or else sits out.
 */
static u32 partner_of(u32 thread, u32 round, u32 threads)
{
	u32 seats = (threads - 1) | 1, partner;

	if (thread == seats)
		return round * (seats + 1) / 2 % seats;
	partner = (round + seats - thread) % seats;
	return partner == thread ? seats : partner;
}

static void next_meeting(struct kchase_worker *worker, struct player *player)
{
	u32 threads = worker->job->nr_workers;
	struct player *lower;

	do {
		player->round = (player->round + 1) % ((threads - 1) | 1);
		player->partner =
			partner_of(worker->index, player->round, threads);
	} while (player->partner >= threads);

	lower = worker->job->workers[min(worker->index, player->partner)].data;
	player->line = &lower->lines[max(worker->index, player->partner)];
	/* The lower thread may have served already, but not returned twice. */
	player->expected = (READ_ONCE(player->line->count) & ~1ULL) +
			   (worker->index > player->partner);
	player->turns = 0;
}

static void score_meeting(struct kchase_worker *worker, struct player *player)
{
	struct score *score = &player->scores[player->partner];
	u64 now_ns = kchase_now(worker), ns;

	if (!kchase_window_clip(&worker->run->window, player->began_ns, now_ns,
				&ns) ||
	    ns != now_ns - player->began_ns)
		return;
	if (!score->meetings || ns < score->best_ns)
		WRITE_ONCE(score->best_ns, ns);
	kchase_add(&score->total_ns, ns);
	kchase_add(&score->meetings, 1);
}

/* No cpu_relax(): a PAUSE can take longer than the handoff that it waits for. */
static __always_inline bool await_turn(const struct player *player)
{
	const u64 *count = &player->line->count;
	u64 expected = player->expected;
	u32 spins = SPINS;

	while (READ_ONCE(*count) != expected)
		if (!--spins)
			return false;
	return true;
}

static noinline u64 kchase_pingpong_play(struct kchase_worker *worker, u64 ops)
{
	struct player *player = worker->data;
	unsigned long tick = kchase_tick();
	u64 done = 0;

	while (done < ops && kchase_tick() == tick) {
		bool serves;

		if (!player->line)
			next_meeting(worker, player);
		serves = worker->index < player->partner;
		if (!await_turn(player))
			break;
		if (serves && player->turns == TRIPS) {
			score_meeting(worker, player);
			player->line = NULL;
			continue;
		}
		if (serves && player->turns == 1)
			player->began_ns = kchase_now(worker);
		WRITE_ONCE(player->line->count, player->expected + 1);
		player->expected += 2;
		done++;
		if (++player->turns == TRIPS && !serves)
			player->line = NULL;
	}
	return done;
}

static kchase_batch_fn *pingpong_batch(const struct kchase_job *job)
{
	return kchase_pingpong_play;
}

/* Of many pairs, some will have been interrupted, and their means are no distance. */
static void note_extremes(struct kchase_figures *figures, u64 best_ps)
{
	u64 *farthest_ps = &FIGURE(figures, FARTHEST_PS);

	if (best_ps == KCHASE_NONE)
		return;
	FIGURE(figures, NEAREST_PS) = min(FIGURE(figures, NEAREST_PS), best_ps);
	if (*farthest_ps == KCHASE_NONE || best_ps > *farthest_ps)
		*farthest_ps = best_ps;
}

static void report_pair(const struct kchase_worker *low,
			const struct kchase_worker *high,
			struct kchase_pair *pair)
{
	const struct player *player = low->data;
	const struct score *live = &player->scores[high->index];
	struct score score = { READ_ONCE(live->meetings),
			       READ_ONCE(live->total_ns),
			       READ_ONCE(live->best_ns) };
	const u64 timed = 2 * (TRIPS - 1);

	pair->job = low->job->index;
	pair->first_cpu = kchase_worker_cpu(low);
	pair->second_cpu = kchase_worker_cpu(high);
	pair->handoffs = score.meetings * timed;
	pair->mean_ps =
		kchase_muldiv(score.total_ns, KCHASE_PS_PER_NS, pair->handoffs);
	pair->best_ps = kchase_muldiv(score.best_ns, KCHASE_PS_PER_NS,
				      score.meetings ? timed : 0);
}

static int pingpong_report(struct kchase_job *job,
			   struct kchase_job_result *result)
{
	struct kchase_pair *pair;
	struct kchase_worker *low, *high;

	pair = kchase_table_alloc(job, result, KCHASE_PAIRS, nr_pairs(job));
	if (!pair)
		return -ENOMEM;
	kchase_for_each_worker(low, job) {
		for (high = low + 1; high < job->workers + job->nr_workers;
		     high++) {
			report_pair(low, high, pair);
			note_extremes(&result->figures, pair++->best_ps);
		}
		cond_resched();
	}
	return 0;
}

const struct kchase_workload kchase_pingpong_workload = {
	.worker_bytes = sizeof(struct player),
	.check = pingpong_check,
	.batch = pingpong_batch,
	.report = pingpong_report,
};
