// SPDX-License-Identifier: GPL-2.0-or-later
/* A repeat as JSON, so that its host needs no experiment file or schedule. */
#include <unistd.h>

#include "fleet/work.h"
#include "image/packed.h"
#include "lib/progress.h"
#include "site/site.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"

/* The host answers a ping slowly when its guests have all its CPUs. */
#define MIN_PATIENCE_S 60

/* Bochs compresses and sends some 100 KB a second. */
#define FETCH_S 300

/* For all of a repeat but its boots and its work: knobs, set-up and reports. */
#define SPARE_S	     3600
#define SPARE_GRACES 10

json_object *far_side_trial(const struct repeat_order *order, bool rehearsal)
{
	json_object *root = json_object_new_object();
	const struct repeat_options *options = order->options;
	const struct cell *cell = order->trial->cell;

	json_set_text(root, "case", cell->case_name);
	json_set_text(root, "arm", cell->arm_name);
	json_set_u64(root, "case_index", cell->case_index);
	json_set_u64(root, "arm_index", cell->arm_index);
	json_set_u64(root, "round", order->trial->round);
	json_set_u64(root, "order", order->trial->order);
	json_set_u64(root, "seed", order->trial->seed);
	json_set_ref(root, "defaults", order->trial->defaults);
	json_set_new(root, "settings", settings_save(&cell->settings));
	/* Paths keep their bytes, UTF-8 or not. */
	json_set_new(root, "directory",
		     json_object_new_string(cell->settings.directory));
	json_set_new(root, "dir", json_object_new_string(options->dir));
	json_set_u64(root, "grace_ns", options->grace_ns);
	json_set_bool(root, "no_cgroups", options->no_cgroups);
	json_set_bool(root, "profile", options->profile && !rehearsal);
	json_set_bool(root, "trace", options->trace);
	json_set_bool(root, "outer", options->outer);
	json_set_bool(root, "rehearsal", rehearsal);
	return root;
}

void far_side_arguments(const struct repeat_order *order, bool rehearsal,
			GPtrArray *argv)
{
	g_autoptr(json_object) root = far_side_trial(order, rehearsal);

	argv_extend(argv, ARGV("trial", json_object_to_json_string(root)));
}

void far_side_pass_on(struct task *task G_GNUC_UNUSED, const char *data,
		      size_t size)
{
	progress_clear();
	file_write(STDERR_FILENO, data, size);
}

bool far_side_fetch(struct machine *machine, const char *dir,
		    const struct repeat_order *order, int fd, GError **error)
{
	static const char script[] =
		"cd \"${" AGENT_HOME
		":-/}\" && tar -czf - -C \"$0\" . && rm -r \"$0\"";
	g_autofree char *directory = repeat_directory(dir, order->trial);

	return machine_run(
		machine, ARGV("sh", "-c", script, directory), fd,
		loop_after(SECONDS(FETCH_S) + order->options->grace_ns), error);
}

static u64 repeat_limit_ns(const struct repeat_order *order,
			   const struct site_host *host)
{
	const struct settings *settings = &order->trial->cell->settings;
	u64 guests = settings_guests(settings, host->cpus, NULL);
	u64 work_ns =
		settings->warmup_ns +
		(SETTINGS_MAX_GROUPS * settings_any(settings, "setup") + 1ULL) *
			COMMAND_DURATIONS * settings_window_ns(settings);

	return SECONDS(guests * MACHINE_BOOT_TRIES * MACHINE_BOOT_TIMEOUT_S +
		       SPARE_S) +
	       MIN(work_ns, U64_MAX / 2 / host->slowdown) * host->slowdown +
	       SPARE_GRACES * order->options->grace_ns;
}

/*
 * The chaselab inside keeps the close deadlines, unless its host stops
 * answering or leaves it stuck in the kernel.
 */
bool far_side_await(struct machine *machine, const struct task *task,
		    const struct repeat_order *order,
		    const struct site_host *host, GError **error)
{
	u64 end_ns = loop_after(repeat_limit_ns(order, host));
	u64 patience_ns =
		MAX(order->options->grace_ns, SECONDS(MIN_PATIENCE_S));
	u64 deadline_ns = loop_after(patience_ns);

	while (!task->done) {
		if (loop_interrupted(error) || machine_failed(machine, error))
			return false;
		if (loop_now_ns() > end_ns)
			return lab_fail(error, "the repeat never ended");
		if (loop_step(deadline_ns))
			continue;
		if (!machine_answered(machine, NULL))
			return lab_fail(error, "it stopped answering");
		machine_ping(machine);
		deadline_ns = loop_after(patience_ns);
	}
	return true;
}

static bool run_cell(json_object *root, const struct cell *cell, GError **error)
{
	g_autoptr(GHashTable) images = guest_image_store_new();
	const struct trial trial = {
		.cell = cell,
		.round = json_get_u64(root, "round", 0),
		.order = json_get_u64(root, "order", 0),
		.seed = json_get_u64(root, "seed", 0),
		.defaults = json_get_object(root, "defaults"),
	};
	const struct repeat_options options = {
		.dir = json_get_text(root, "dir", "."),
		.grace_ns = json_get_u64(root, "grace_ns", 0),
		.no_cgroups = json_get_bool(root, "no_cgroups"),
		.profile = json_get_bool(root, "profile"),
		.trace = json_get_bool(root, "trace"),
		.outer = json_get_bool(root, "outer"),
		.remote = json_get_bool(root, "remote"),
	};
	const struct repeat_order order = { &trial, &options, images, true };
	struct site *site = site_local(NULL);
	const char *packed = json_get_text(root, "images", NULL);
	bool ok = (!packed || packed_store_load(images, packed, error)) &&
		  site->open(site, &options, error) &&
		  (json_get_bool(root, "rehearsal") ?
			   site->rehearse :
			   site->run)(site, &order, error);

	return site->close(site, ok ? error : NULL) && ok;
}

bool far_side_run(const char *text, GError **error)
{
	g_autoptr(json_object) root = json_parse(text, strlen(text), error);
	json_object *values = json_get_object(root, "settings");
	struct cell cell = {
		.case_index = json_get_u64(root, "case_index", 0),
		.arm_index = json_get_u64(root, "arm_index", 0),
		.case_name = json_get_text(root, "case", ""),
		.arm_name = json_get_text(root, "arm", ""),
	};
	bool ok;

	if (!values)
		return root && lab_usage(error, "the trial has no settings");
	ok = settings_load(&cell.settings, values,
			   json_get_text(root, "directory", "/"), error) &&
	     run_cell(root, &cell, error);
	settings_clear(&cell.settings);
	return ok;
}
