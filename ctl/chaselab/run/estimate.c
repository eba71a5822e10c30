// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"
#include "run/estimate.h"
#include "util/error.h"
#include "util/loop.h"

#define REDRAW_MS   500
#define LOG_LINE_MS 15000

/* Up to this share of a repeat's estimate, the bar keeps to the clock. */
#define ON_TIME 0.8

/* Rough figures of an emulated guest. With KVM both are smaller. */
#define QEMU_BYTES (100ULL << 20)
#define BOOT_S	   6

struct estimate estimate_repeat(const struct site *site,
				const struct settings *settings)
{
	struct site_host host = site->describe(site, settings);
	unsigned int guests = settings_guests(settings, host.cpus, NULL);
	unsigned int pool = CPU_COUNT(&settings_group(settings, 0)->host_cpus);
	unsigned int at_once = fleet_boots_at_once(pool ?: host.cpus);
	u64 boots_ns = SECONDS(BOOT_S) * ((guests + at_once - 1) / at_once) +
		       host.boot_ns * guests + host.reboot_ns;
	u64 work_ns =
		settings_warmup_ns(settings) + settings_window_ns(settings);

	return (struct estimate){
		.guests = guests,
		.memory_bytes = host.memory_bytes ?:
					fleet_memory_bytes(settings, host.cpus,
							   QEMU_BYTES),
		.time_ns = (double)boots_ns + (double)work_ns * host.slowdown,
	};
}

struct eta_reading eta_read(const struct eta *eta, double spent_ns)
{
	double scale = eta->finished_ns > 0 ? eta->taken_ns / eta->finished_ns :
					      1;
	double share = spent_ns / (eta->own_ns * scale);
	double left_ns =
		(eta->expected_ns - eta->finished_ns) * scale - spent_ns;

	/* A repeat that overruns nears its end ever more slowly. */
	double done = share <= ON_TIME ? share :
					 1 - (1 - ON_TIME) * ON_TIME / share;

	return (struct eta_reading){ (eta->finished_ns + eta->own_ns * done) /
					     eta->expected_ns,
				     share < 1 ? left_ns : -1 };
}

static gboolean redraw(gpointer data)
{
	const struct eta *eta = data;
	const struct eta_reading now =
		eta_read(eta, (double)(loop_now_ns() - eta->start_ns));
	g_autofree char *label = g_strdup_printf(
		"%s, %s: %s%s", eta->cell->case_name, eta->cell->arm_name,
		*eta->site->phase ?: "",
		now.left_ns < 0 ? ", slower than estimated" : "");

	if (progress_visible())
		progress_show(label, now.fraction, now.left_ns / 1e9);
	else
		note("%s; %.0f%% of the run is done", label,
		     100 * now.fraction);
	return G_SOURCE_CONTINUE;
}

void eta_begin(struct eta *eta, const struct cell *cell)
{
	eta->cell = cell;
	eta->own_ns = estimate_repeat(eta->site, &cell->settings).time_ns;
	eta->start_ns = loop_now_ns();
	eta->timer = g_timeout_add(progress_visible() ? REDRAW_MS : LOG_LINE_MS,
				   redraw, eta);
}

double eta_end(struct eta *eta)
{
	double taken_ns = (double)(loop_now_ns() - eta->start_ns);

	loop_remove(&eta->timer);
	progress_clear();
	eta->finished_ns += eta->own_ns;
	eta->taken_ns += taken_ns;
	return taken_ns;
}
