// SPDX-License-Identifier: GPL-2.0-or-later
#include "chasectl/output/figures.h"
#include "chasectl/output/terminal.h"
#include "lib/human.h"

#define BAR_WIDTH 30
#define OCTAVES	  65

void terminal_print_bar(double fraction, int width)
{
	int i, length = fraction > 0 ? (int)ceil(fmin(fraction, 1) * width) : 0;

	for (i = 0; i < length; i++)
		putchar('#');
}

/* The tail is what matters and it is tiny, so the bars are logarithmic. */
void terminal_print_histogram(const struct kchase_job_result *job,
			      const char *title)
{
	const struct kchase_bucket *bucket = job->tables[KCHASE_BUCKETS].rows;
	u64 counts[OCTAVES] = { 0 }, most = 0;
	int first = OCTAVES, last = 0, octave;
	u32 i;

	for (i = 0; i < job->tables[KCHASE_BUCKETS].count; i++, bucket++) {
		octave = fls64(bucket->low_ps / KCHASE_PS_PER_NS);
		counts[octave] += bucket->count;
		most = counts[octave] > most ? counts[octave] : most;
		first = octave < first ? octave : first;
		last = octave > last ? octave : last;
	}
	printf("\n  %-20s %14s  (bars are logarithmic)\n", title, "count");
	for (octave = first; octave <= last; octave++) {
		printf("  %8s .. %-8s %14llu%s",
		       human_time(octave ? ldexp(1, octave - 1) : 0).text,
		       human_time(ldexp(1, octave)).text, counts[octave],
		       counts[octave] ? "  " : "");
		terminal_print_bar(log1p(figure(counts[octave])) /
					   log1p(figure(most)),
				   BAR_WIDTH);
		putchar('\n');
	}
}

static void print_square(const struct kchase_job_result *job, bool best)
{
	const struct kchase_thread_stats *threads =
		job->tables[KCHASE_THREADS].rows;
	const struct kchase_pair *pairs = job->tables[KCHASE_PAIRS].rows;
	u32 count = job->tables[KCHASE_THREADS].count, a, b;

	printf("\n  one-way latency in ns, %s\n  %5s", best ? "best" : "mean",
	       "cpu");
	for (b = 0; b < count; b++)
		printf(" %7llu", threads[b].cpu);
	for (a = 0; a < count; a++) {
		printf("\n  %5llu", threads[a].cpu);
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

void terminal_print_matrix(const struct kchase_job_result *job)
{
	print_square(job, false);
	print_square(job, true);
}
