// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analysis/comparison.h"
#include "analysis/leads.h"

/* A smaller difference explains nothing, however sure it is. */
#define MIN_COUNT 10
#define MIN_RATIO 1.05

/* A counter that starts from 0 ranks by how far it went. */
static double size_of(const struct lead *lead)
{
	return fabs(
		log((lead->mean + MIN_COUNT) / (lead->base_mean + MIN_COUNT)));
}

static int by_size(const void *a, const void *b)
{
	double left = size_of(a), right = size_of(b);

	return left != right ? (left < right) - (left > right) :
			       strcmp(((const struct lead *)a)->name,
				      ((const struct lead *)b)->name);
}

static void test(GArray *tested, const struct row *row, unsigned int arm,
		 const char *name)
{
	struct comparison both = comparison_of(row, name, arm);
	struct lead lead = { name, both.base.mean, both.arm.mean,
			     both.contrast.p, NAN };

	if (both.base.untestable || both.arm.untestable)
		return;
	/* Counts can repeat exactly, as those of huge pages do. */
	if (both.base.stddev == 0 && both.arm.stddev == 0 &&
	    lead.mean != lead.base_mean)
		lead.p = 0;
	if (!isnan(lead.p))
		g_array_append_val(tested, lead);
}

GArray *leads_find(const struct row *row, unsigned int arm)
{
	GArray *leads = g_array_new(FALSE, FALSE, sizeof(struct lead));
	g_autoptr(GArray) tested =
		g_array_new(FALSE, FALSE, sizeof(struct lead));
	g_autofree double *q = g_new(double, row->counters->len);
	const struct metric *counter;
	struct lead *lead;
	size_t i = 0;

	for_each_item(counter, row->counters)
		test(tested, row, arm, counter->name);
	for_each_element(lead, tested)
		q[i++] = lead->p;
	stats_fdr(q, tested->len);
	i = 0;
	for_each_element(lead, tested) {
		lead->q = q[i++];
		if (lead->q < STATS_ALPHA &&
		    fabs(lead->mean - lead->base_mean) >= MIN_COUNT &&
		    fmax(lead->mean, lead->base_mean) >=
			    MIN_RATIO * fmin(lead->mean, lead->base_mean))
			g_array_append_val(leads, *lead);
	}
	g_array_sort(leads, by_size);
	return leads;
}
