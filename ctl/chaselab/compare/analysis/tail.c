// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/figure.h>
#include <kchase/spec.h>

#include <math.h>

#include "compare/analysis/tail.h"

/* More than the module's histogram has; a bound on what a guest can send. */
#define MAX_BUCKETS 4096

/* With timing off, the histogram is of batches. */
static const char *subject_of(const struct job_stats *job)
{
	const struct kchase_figure *own;

	for_each_own_figure(own, job)
		if (own->style == KCHASE_STYLE_MEDIAN &&
		    !isnan(job_own(job, own)))
			return kchase_results_schemas[job->id].timed;
	return NULL;
}

static void add_bucket(GArray *buckets, struct bucket bucket)
{
	struct bucket *all = (void *)buckets->data;
	unsigned int low = 0, high = buckets->len;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (all[middle].low_ns < bucket.low_ns)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < buckets->len && all[low].low_ns == bucket.low_ns) {
		all[low].count += bucket.count;
		all[low].high_ns = MAX(all[low].high_ns, bucket.high_ns);
	} else if (buckets->len < MAX_BUCKETS) {
		g_array_insert_val(buckets, low, bucket);
	}
}

void tail_add(struct tail *tail, const struct job_stats *job)
{
	const struct bucket *bucket;

	if (!tail->buckets) {
		tail->subject = subject_of(job);
		tail->buckets =
			g_array_new(FALSE, FALSE, sizeof(struct bucket));
	}
	/* A batch that the window cut short adds to the ops, and is not timed. */
	tail->ops += isnan(job->batch_ops) ? job->ops :
					     job->batch_ops * job->batches;
	tail->batches += job->batches;
	for_each_element(bucket, job->histogram)
		if (bucket->low_ns >= 0 && bucket->high_ns >= bucket->low_ns &&
		    bucket->high_ns <= (double)U64_MAX && bucket->count >= 1 &&
		    bucket->count <= (double)U64_MAX)
			add_bucket(tail->buckets, *bucket);
}
