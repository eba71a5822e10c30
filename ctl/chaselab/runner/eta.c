// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"
#include "runner/eta.h"
#include "runner/needs.h"
#include "util/loop.h"

#define REDRAW_MS 500

static double estimate_ns(const struct trial *trial)
{
	struct needs needs;

	needs_estimate(&trial->cell->settings, &needs, NULL);
	return (double)needs.time_ns;
}

void eta_expect(struct eta *eta, const struct trial *trial)
{
	eta->expected_ns += estimate_ns(trial);
}

static gboolean redraw(gpointer data)
{
	const struct eta *eta = data;
	const struct cell *cell = eta->trial->cell;
	double scale = eta->finished_ns > 0 ? eta->taken_ns / eta->finished_ns :
					      1;
	double spent_ns = (double)(loop_now_ns() - eta->start_ns);
	double own_ns = estimate_ns(eta->trial) * scale;
	double left_ns = (eta->expected_ns - eta->finished_ns) * scale -
			 MIN(spent_ns, own_ns);
	double done_ns = eta->taken_ns + spent_ns;
	g_autofree char *label =
		g_strdup_printf("%s, %s: %s", cell->case_name, cell->arm_name,
				eta->fleet->phase ? eta->fleet->phase : "");

	progress_show(label, done_ns / (done_ns + MAX(left_ns, 1)),
		      MAX(left_ns, 0) / 1e9);
	return G_SOURCE_CONTINUE;
}

void eta_begin(struct eta *eta, const struct trial *trial,
	       const struct fleet *fleet)
{
	eta->trial = trial;
	eta->fleet = fleet;
	eta->start_ns = loop_now_ns();
	if (progress_visible())
		eta->timer = g_timeout_add(REDRAW_MS, redraw, eta);
}

double eta_end(struct eta *eta)
{
	double taken_ns = (double)(loop_now_ns() - eta->start_ns);

	loop_remove(&eta->timer);
	progress_clear();
	eta->finished_ns += estimate_ns(eta->trial);
	eta->taken_ns += taken_ns;
	return taken_ns;
}
