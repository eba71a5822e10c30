// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "compare/analysis/judgement.h"
#include "compare/analysis/leads.h"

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

	return left != right ?
		       (left < right) - (left > right) :
		       strcmp(((const struct lead *)a)->counter->metric.name,
			      ((const struct lead *)b)->counter->metric.name);
}

static void test(GArray *tested, const struct cell_data *cell,
		 const struct measure *counter)
{
	struct judgement row = judgement_begin(cell, counter);
	struct lead lead = { counter, row.test.base.mean, row.test.arm.mean,
			     row.p, NAN };

	if (!isnan(lead.p))
		g_array_append_val(tested, lead);
}

GArray *leads_find(const struct cell_data *cell)
{
	const struct row *row = cell->row;
	GArray *leads = g_array_new(FALSE, FALSE, sizeof(struct lead));
	g_autoptr(GArray) tested =
		g_array_new(FALSE, FALSE, sizeof(struct lead));
	g_autofree double *q = g_new(double, row->counters->len);
	const struct measure *counter;
	struct lead *lead;
	size_t i = 0;

	for_each_item(counter, row->counters)
		test(tested, cell, counter);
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
