// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"
#include "runner/needs.h"
#include "runner/pace.h"
#include "util/loop.h"

#define REDRAW_MS 500

static double estimate_ns(const struct slot *slot)
{
	struct needs needs;

	needs_estimate(&slot->cell->settings, &needs, NULL);
	return (double)needs.time_ns;
}

void pace_expect(struct pace *pace, const struct slot *slot)
{
	pace->expected_ns += estimate_ns(slot);
}

static gboolean redraw(gpointer data)
{
	const struct pace *pace = data;
	const struct cell *cell = pace->slot->cell;
	double scale =
		pace->finished_ns > 0 ? pace->taken_ns / pace->finished_ns : 1;
	double spent_ns = (double)(loop_now_ns() - pace->start_ns);
	double own_ns = estimate_ns(pace->slot) * scale;
	double left_ns = (pace->expected_ns - pace->finished_ns) * scale -
			 MIN(spent_ns, own_ns);
	double done_ns = pace->taken_ns + spent_ns;
	g_autofree char *label =
		g_strdup_printf("%s, %s: %s", cell->case_name, cell->arm_name,
				pace->fleet->phase ? pace->fleet->phase : "");

	progress_show(label, done_ns / (done_ns + MAX(left_ns, 1)),
		      MAX(left_ns, 0) / 1e9);
	return G_SOURCE_CONTINUE;
}

void pace_begin(struct pace *pace, const struct slot *slot,
		const struct fleet *fleet)
{
	pace->slot = slot;
	pace->fleet = fleet;
	pace->start_ns = loop_now_ns();
	if (progress_visible())
		pace->timer = g_timeout_add(REDRAW_MS, redraw, pace);
}

double pace_end(struct pace *pace)
{
	double taken_ns = (double)(loop_now_ns() - pace->start_ns);

	loop_remove(&pace->timer);
	progress_clear();
	pace->finished_ns += estimate_ns(pace->slot);
	pace->taken_ns += taken_ns;
	return taken_ns;
}
