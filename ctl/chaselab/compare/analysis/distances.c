// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/distances.h"

/* A longer time is damage, and could overflow the sum. */
#define LONGEST_NS 1e12

void distances_add(struct distances **sum, const struct job_stats *job)
{
	size_t a, b, threads = json_count(job->matrix, "ns");

	if (threads < 2 || threads > KCHASE_MAX_PLAYERS ||
	    (*sum && (*sum)->threads != threads))
		return;
	if (!*sum)
		*sum = g_malloc0(sizeof(**sum) +
				 threads * threads * sizeof(*(*sum)->pairs));
	(*sum)->threads = threads;
	for (a = 0; a < threads; a++) {
		json_object *row = json_at(job->matrix, "ns", a);

		(*sum)->cpus[a] = json_get_u64(json_at(job->matrix, "cpus", a),
					       "", U64_MAX);
		for (b = 0; b < threads; b++) {
			double ns = json_get_number(json_at(row, "", b), "");

			if (!(ns > 0 && ns < LONGEST_NS))
				continue;
			(*sum)->pairs[a * threads + b].sum_ns += (float)ns;
			(*sum)->pairs[a * threads + b].count++;
		}
	}
}
