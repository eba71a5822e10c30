// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"
#include "runner/estimate.h"
#include "util/loop.h"

#define REDRAW_MS 500

/* Rough figures of an emulated guest. With KVM both are smaller. */
#define QEMU_BYTES (100ULL << 20)
#define BOOT_S	   6

struct estimate estimate_repeat(const struct site *site,
				const struct settings *settings)
{
	struct site_host host = site->describe(site, settings);
	unsigned int guests = settings_guests(settings, host.cpus, NULL);
	unsigned int pool = CPU_COUNT(&settings->host_cpus);
	unsigned int at_once = fleet_boots_at_once(pool ?: host.cpus);
	u64 boots_ns = SECONDS(BOOT_S) * ((guests + at_once - 1) / at_once) +
		       host.boot_ns * guests;
	u64 work_ns = (settings->job ? settings->warmup_ns : 0) +
		      settings->duration_ns;

	return (struct estimate){
		.guests = guests,
		.memory_bytes =
			host.memory_bytes ?:
				guests * (settings->memory_bytes + QEMU_BYTES),
		.time_ns = (double)boots_ns + (double)work_ns * host.slowdown,
	};
}

static double estimate_ns(const struct eta *eta)
{
	return estimate_repeat(eta->site, &eta->cell->settings).time_ns;
}

static gboolean redraw(gpointer data)
{
	const struct eta *eta = data;
	const struct cell *cell = eta->cell;
	double scale = eta->finished_ns > 0 ? eta->taken_ns / eta->finished_ns :
					      1;
	double spent_ns = (double)(loop_now_ns() - eta->start_ns);
	double own_ns = estimate_ns(eta) * scale;
	double left_ns = (eta->expected_ns - eta->finished_ns) * scale -
			 MIN(spent_ns, own_ns);
	double done_ns = eta->taken_ns + spent_ns;
	g_autofree char *label = g_strdup_printf("%s, %s: %s", cell->case_name,
						 cell->arm_name,
						 *eta->site->phase ?: "");

	progress_show(label, done_ns / (done_ns + MAX(left_ns, 1)),
		      MAX(left_ns, 0) / 1e9);
	return G_SOURCE_CONTINUE;
}

void eta_begin(struct eta *eta, const struct cell *cell)
{
	eta->cell = cell;
	eta->start_ns = loop_now_ns();
	if (progress_visible())
		eta->timer = g_timeout_add(REDRAW_MS, redraw, eta);
}

double eta_end(struct eta *eta)
{
	double taken_ns = (double)(loop_now_ns() - eta->start_ns);

	loop_remove(&eta->timer);
	progress_clear();
	eta->finished_ns += estimate_ns(eta);
	eta->taken_ns += taken_ns;
	return taken_ns;
}
