// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/figure.h>
#include <kchase/spec.h>

#include <math.h>

#include "analysis/figures.h"
#include "analysis/tail.h"

/* More than the module's histogram has; a bound on what a guest can send. */
#define MAX_BUCKETS 4096

static const char *subject_of(json_object *job)
{
	int workload = metric_workload(job);
	const struct kchase_figure *median =
		workload < 0 ?
			NULL :
			kchase_figure_of_style(workload, KCHASE_STYLE_MEDIAN);

	/* With timing off, the histogram is of batches. */
	return median && json_get(job, median->field.name) ?
		       kchase_results_schemas[workload].timed :
		       NULL;
}

static void add_bucket(GArray *buckets, struct tail_bucket bucket)
{
	struct tail_bucket *all = (void *)buckets->data;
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

static void add_histogram(struct tail *tail, json_object *job)
{
	size_t i, count = json_count(job, "histogram");
	double batches = json_get_number(job, "batches");
	double size = json_get_number(job, "batch_ops");

	/* A batch that the window cut short adds to the ops, and is not timed. */
	tail->ops += isnan(size) ? json_get_number(job, "ops") : size * batches;
	tail->batches += batches;
	for (i = 0; i < count; i++) {
		json_object *entry = json_at(job, "histogram", i);
		struct tail_bucket bucket = {
			json_get_number(entry, "low_ns"),
			json_get_number(entry, "high_ns"),
			(double)json_get_u64(entry, "count", 0),
		};

		if (bucket.low_ns >= 0 && bucket.high_ns >= bucket.low_ns &&
		    bucket.high_ns <= (double)U64_MAX && bucket.count > 0)
			add_bucket(tail->buckets, bucket);
	}
}

void tail_add(struct tail *tail, json_object *job)
{
	if (!tail->buckets) {
		tail->subject = subject_of(job);
		tail->buckets =
			g_array_new(FALSE, FALSE, sizeof(struct tail_bucket));
	}
	add_histogram(tail, job);
}
