// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "chasectl/output/figures.h"
#include "chasectl/output/tables.h"

#define MOST_THREADS 8

/* Of more threads, these many of the slowest and of the fastest are shown. */
#define SLOWEST 4
#define FASTEST 2

/* Returns a sorted copy of the rows of @table, or NULL. */
static void *sorted(const struct kchase_table *table, size_t size,
		    int (*compare)(const void *, const void *))
{
	void *rows = calloc(table->count, size);

	if (rows)
		qsort(memcpy(rows, table->rows, table->count * size),
		      table->count, size, compare);
	return rows;
}

static int by_ops(const void *a, const void *b)
{
	const struct kchase_thread_stats *one = a, *other = b;

	return (one->ops > other->ops) - (one->ops < other->ops);
}

static void print_thread(const struct kchase_thread_stats *thread,
			 double elapsed_ns)
{
	printf("  %6llu %4s %14llu %9s %12s %9s%s\n", thread->thread,
	       figure_whole(thread->cpu).text, thread->ops,
	       human_time(elapsed_ns / figure(thread->ops)).text,
	       human_time(figure(thread->max_gap_ns)).text,
	       human_time(figure(thread->steal_ns)).text,
	       thread->shared_cpu == 1	? "  shares its CPU" :
	       thread->shared_core == 1 ? "  shares its core" :
					  "");
}

void threads_print(const struct kchase_job_result *job, double elapsed_ns)
{
	const struct kchase_table *table = &job->tables[KCHASE_THREADS];
	struct kchase_thread_stats *few =
		table->count > MOST_THREADS ?
			sorted(table, sizeof(*few), by_ops) :
			NULL;
	const struct kchase_thread_stats *threads = few ?: table->rows;
	u32 i;

	printf("\n  %6s %4s %14s %9s %12s %9s\n", "thread", "cpu", "ops",
	       "mean", "longest gap", "steal");
	for (i = 0; i < table->count; i++)
		if (!few || i < SLOWEST || i >= table->count - FASTEST)
			print_thread(&threads[i], elapsed_ns);
		else if (i == SLOWEST)
			printf("  %6s (%u between the slowest and the fastest; --json has all)\n",
			       "...", table->count - SLOWEST - FASTEST);
	free(few);
}

/* The latency between each two CPUs of a pingpong job. */
static void print_square(const struct kchase_job_result *job, bool best)
{
	const struct kchase_thread_stats *threads =
		job->tables[KCHASE_THREADS].rows;
	const struct kchase_pair *pairs = job->tables[KCHASE_PAIRS].rows;
	u32 count = job->tables[KCHASE_THREADS].count, a, b;
	bool pinned = threads->cpu != KCHASE_NONE;

	printf("\n  one-way latency in ns, %s\n %6s", best ? "best" : "mean",
	       pinned ? "cpu" : "thread");
	for (b = 0; b < count; b++)
		printf(" %7llu", pinned ? threads[b].cpu : b);
	for (a = 0; a < count; a++) {
		printf("\n  %5llu", pinned ? threads[a].cpu : a);
		for (b = 0; b < count; b++) {
			const struct kchase_pair *pair =
				a == b ? NULL :
					 &pairs[kchase_pair_index(a, b, count)];

			if (!pair || !pair->handoffs)
				printf(" %7s", pair ? "n/a" : "-");
			else
				printf(" %7.1f",
				       figure_of_ps(best ? pair->best_ps :
							   pair->mean_ps));
		}
	}
	putchar('\n');
}

/* A pair that never met comes last. */
static int by_mean(const void *a, const void *b)
{
	const struct kchase_pair *one = a, *other = b;

	return (one->mean_ps > other->mean_ps) -
	       (one->mean_ps < other->mean_ps);
}

void pairs_print(const struct kchase_job_result *job)
{
	static const char *const names[] = { "nearest", "25%", "median", "75%",
					     "farthest" };
	const struct kchase_table *table = &job->tables[KCHASE_PAIRS];
	struct kchase_pair *pairs;
	u32 met = 0, i;

	if (job->tables[KCHASE_THREADS].count <= MOST_THREADS) {
		print_square(job, false);
		print_square(job, true);
		return;
	}
	pairs = sorted(table, sizeof(*pairs), by_mean);
	while (pairs && met < table->count && pairs[met].handoffs)
		met++;
	printf("\n  one-way latency, of the %u of %u pairs that met; --json has the matrix\n",
	       met, table->count);
	for (i = 0; met && i < ARRAY_SIZE(names); i++) {
		const struct kchase_pair *pair =
			&pairs[(size_t)(met - 1) * i / (ARRAY_SIZE(names) - 1)];

		printf("  %-10s %9s (best %s), CPUs %s and %s\n", names[i],
		       human_time(figure_of_ps(pair->mean_ps)).text,
		       human_time(figure_of_ps(pair->best_ps)).text,
		       figure_whole(pair->first_cpu).text,
		       figure_whole(pair->second_cpu).text);
	}
	free(pairs);
}

double pairs_round_trip_ns(const struct kchase_table *pairs)
{
	const struct kchase_pair *pair = pairs->rows;
	double handoffs = 0, total_ps = 0;
	u32 i;

	for (i = 0; i < pairs->count; i++, pair++) {
		if (pair->mean_ps == KCHASE_NONE)
			continue;
		handoffs += figure(pair->handoffs);
		total_ps += figure(pair->handoffs) * figure(pair->mean_ps);
	}
	return 2 * total_ps / handoffs / KCHASE_PS_PER_NS;
}
