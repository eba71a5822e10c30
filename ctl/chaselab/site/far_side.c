// SPDX-License-Identifier: GPL-2.0-or-later
/* A repeat as JSON, so that its host needs no experiment file or schedule. */
#include "site/site.h"
#include "util/argv.h"
#include "util/error.h"

void far_side_arguments(const struct repeat_order *order, bool rehearsal,
			GPtrArray *argv)
{
	g_autoptr(json_object) root = json_object_new_object();
	const struct repeat_options *options = order->options;
	const struct cell *cell = order->trial->cell;

	json_set_text(root, "case", cell->case_name);
	json_set_text(root, "arm", cell->arm_name);
	json_set_u64(root, "case_index", cell->case_index);
	json_set_u64(root, "arm_index", cell->arm_index);
	json_set_u64(root, "round", order->trial->round);
	json_set_u64(root, "order", order->trial->order);
	json_set_u64(root, "seed", order->trial->seed);
	json_set_new(root, "settings", settings_save(&cell->settings));
	/* Paths keep their bytes, UTF-8 or not. */
	json_set_new(root, "folder",
		     json_object_new_string(cell->settings.folder));
	json_set_new(root, "dir", json_object_new_string(options->dir));
	json_set_u64(root, "grace_ns", options->grace_ns);
	json_set_bool(root, "no_cgroups", options->no_cgroups);
	json_set_bool(root, "profile", options->profile && !rehearsal);
	json_set_bool(root, "outer", options->outer);
	json_set_bool(root, "rehearsal", rehearsal);
	argv_extend(argv, ARGV("trial", json_object_to_json_string(root)));
}

static bool run_cell(json_object *root, const struct cell *cell, GError **error)
{
	g_autoptr(GHashTable) images = guest_image_store_new();
	const struct trial trial = {
		.cell = cell,
		.round = json_get_u64(root, "round", 0),
		.order = json_get_u64(root, "order", 0),
		.seed = json_get_u64(root, "seed", 0),
	};
	const struct repeat_options options = {
		.dir = json_get_text(root, "dir", "."),
		.grace_ns = json_get_u64(root, "grace_ns", 0),
		.no_cgroups = json_get_bool(root, "no_cgroups"),
		.profile = json_get_bool(root, "profile"),
		.outer = json_get_bool(root, "outer"),
	};
	const struct repeat_order order = {
		&trial, &options, fleet_image(images, &cell->settings, error),
		true
	};
	struct site *site = site_local(NULL);
	bool ok = order.image && site->open(site, &options, error) &&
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
			   json_get_text(root, "folder", "/"), error) &&
	     run_cell(root, &cell, error);
	settings_clear(&cell.settings);
	return ok;
}
