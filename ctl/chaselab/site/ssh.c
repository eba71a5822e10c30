// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A host over ssh as a site. It gets this chaselab and the guests' images, and so
 * needs only QEMU. If any arm names a host_kernel, each repeat has a boot of its
 * own, so that the spread between repeats holds that between boots.
 */
#include <unistd.h>

#include "image/bundle.h"
#include "image/packed.h"
#include "site/reboots.h"
#include "site/site.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"

/* Within the visit's directory. */
#define IMAGES	"images"
#define RESULTS "results"

#define SELF	   "cd \"$" AGENT_HOME "\" && exec " BUNDLE_SELF
#define REBOOT_S   60
#define PATIENCE_S 60

static const char trial_script[] = SELF " trial \"$0\"";

/**
 * struct far - the site
 * @site: first, so that its functions can find the rest
 * @experiment: what it is for
 * @destinations: one, which the login points to
 * @remote: the host
 * @unreachable: why it gave no facts, or NULL
 * @rebooted: an arm names a host_kernel
 * @warning: says so
 * @reboots: their state
 * @visit: the agent there, or NULL
 * @phase: for the progress bar
 */
struct far {
	struct site site;
	const struct experiment *experiment;
	char **destinations;
	struct remote remote;
	GError *unreachable;
	bool rebooted;
	char *warning;
	struct reboots reboots;
	struct machine *visit;
	const char *phase;
};

/* Only the host itself can tell, in the rehearsal. */
static bool check_knob(const struct host_setting *setting G_GNUC_UNUSED,
		       GError **error G_GNUC_UNUSED)
{
	return true;
}

static struct site_host describe(const struct site *site,
				 const struct settings *settings G_GNUC_UNUSED)
{
	const struct far *self = (const struct far *)site;

	return (struct site_host){ .cpus = self->remote.facts.cpus ?: 1,
				   .all_cpus = self->remote.facts.all_cpus,
				   .slowdown = 1,
				   .reboot_ns = self->rebooted ?
							SECONDS(REBOOT_S) :
							0,
				   .check_knob = check_knob };
}

static bool check_qemu(const struct far *self, GError **error)
{
	const struct arch *arch = arch_native();
	const struct settings *group;
	const struct cell *cell;

	for_each_cell(cell, self->experiment)
		for_each_group(group, &cell->settings)
			if (arch && group->on == ON_GUEST && !group->qemu &&
			    !g_strv_contains(
				    (const char **)self->remote.facts.programs,
				    arch->qemu))
				return lab_fail(error,
						"%s is not installed there",
						arch->qemu);
	return true;
}

static bool check(const struct site *site, GError **error)
{
	const struct far *self = (const struct far *)site;
	g_autofree char *own = process_boot_id();

	if (self->unreachable)
		lab_fail(error, "%s", self->unreachable->message);
	else if (!*own || !strcmp(own, self->remote.facts.boot_id))
		lab_fail(
			error,
			"it is this host, which chaselab never reboots: name another, or leave out --site");
	else if (check_qemu(self, error) &&
		 (!self->rebooted || kexec_check(&self->remote, error)))
		return true;
	g_prefix_error(error, "%s: ", site->name);
	return false;
}

static bool open_site(struct site *site, const struct repeat_options *options,
		      GError **error)
{
	struct far *self = (struct far *)site;

	self->remote.login.patience_ns =
		MAX(options->grace_ns, SECONDS(PATIENCE_S));
	return check(site, error);
}

static bool have_visit(struct far *self, GHashTable *images, GError **error)
{
	g_autoptr(initramfs_t) bundle = NULL;

	if (self->visit)
		return true;
	self->phase = "connecting";
	bundle = bundle_new(error);
	if (bundle &&
	    (!images || (bundle_add_self(bundle, error) &&
			 packed_store_add(bundle, images, IMAGES, error))) &&
	    initramfs_finish(bundle, error))
		self->visit = remote_visit(&self->remote, bundle, error);
	if (!self->visit)
		return false;
	if (self->rebooted)
		kexec_enter(self->visit);
	/* The agent may not wait for a trial to undo its changes. */
	if (images)
		machine_at_exit(self->visit, SELF " restore");
	return !images || !self->rebooted || kexec_settle(self->visit, error);
}

static bool boot(struct far *self, const char *name, GError **error)
{
	if (!have_visit(self, NULL, error))
		return false;
	self->phase = "rebooting the host";
	return reboots_boot(&self->reboots, &self->visit, name, error);
}

static bool run_there(struct far *self, const struct repeat_order *order,
		      bool rehearsal, GError **error)
{
	const struct site_host host =
		describe(&self->site, &order->trial->cell->settings);
	g_autoptr(json_object) trial = far_side_trial(order, rehearsal);
	struct task task = { .on_stdout = far_side_pass_on,
			     .on_stderr = far_side_pass_on };

	json_set_bool(trial, "remote", true);
	json_set_text(trial, "dir", RESULTS);
	json_set_text(trial, "images", IMAGES);
	json_set_text(trial, "directory", self->remote.facts.directory);
	if (have_visit(self, order->images, error)) {
		self->phase = "on the remote host";
		if (machine_exec(self->visit, &task,
				 ARGV("sh", "-c", trial_script,
				      json_object_to_json_string(trial)),
				 error) &&
		    far_side_await(self->visit, &task, order, &host, error))
			return !task.status ||
			       lab_fail(error, "%s %s", self->site.name,
					rehearsal ? "refused that" :
						    "could not run the repeat");
		machine_explain(self->visit, error);
		reboots_end_visit(&self->reboots, &self->visit);
	}
	if (!loop_signal())
		g_prefix_error(error, "%s: ", self->site.name);
	return false;
}

/* A kernel under test may have knobs that the running one lacks. */
static bool rehearse(struct site *site, const struct repeat_order *order,
		     GError **error)
{
	struct far *self = (struct far *)site;

	if (!self->rebooted)
		return !(repeat_needs_rehearsal(
				 &order->trial->cell->settings) ||
			 order->options->trace) ||
		       run_there(self, order, true, error);
	if (self->reboots.kernels)
		return true;
	note("%s", site->warning);
	return reboots_prepare(&self->reboots, self->experiment, error);
}

static bool collect(struct far *self, const struct repeat_order *order,
		    GError **error)
{
	int fd = file_open_temporary(error);
	bool saved;

	if (fd < 0)
		return false;
	self->phase = "fetching the results";
	saved = far_side_fetch(self->visit, RESULTS, order, fd, error) &&
		repeat_import(order->options->dir, order->trial, fd, error);
	close(fd);
	return saved;
}

static bool run(struct site *site, const struct repeat_order *order,
		GError **error)
{
	struct far *self = (struct far *)site;

	return (!self->rebooted ||
		boot(self, order->trial->cell->settings.host_kernel, error)) &&
	       run_there(self, order, false, error) &&
	       collect(self, order, error);
}

static bool close_site(struct site *site, GError **error)
{
	struct far *self = (struct far *)site;
	g_autoptr(GError) cause = NULL;
	bool ok = !self->unreachable;

	reboots_end_visit(&self->reboots, &self->visit);
	if (!reboots_finish(&self->reboots, error ?: &cause))
		ok = false;
	if (cause)
		note("%s", cause->message);
	remote_facts_clear(&self->remote.facts);
	g_clear_error(&self->unreachable);
	g_strfreev(self->destinations);
	g_free(self->warning);
	g_free(self);
	return ok;
}

struct site *site_ssh(const struct experiment *experiment, const char *text,
		      GError **error)
{
	const struct settings *first =
		settings_group(&experiment->cells->settings, 0);
	g_autoptr(GError) cause = NULL;
	g_auto(GStrv) destinations = settings_parse_destinations(text, &cause);
	const struct cell *cell;
	struct far *self;

	if (!destinations || destinations[1]) {
		lab_usage(error, "--site %s",
			  cause ? cause->message :
				  "takes one host: use --shard for several");
		return NULL;
	}
	self = g_new0(struct far, 1);
	self->experiment = experiment;
	self->destinations = g_steal_pointer(&destinations);
	self->remote = (struct remote){
		.login = { .destination = self->destinations[0],
			   .options = (const char *const *)first->ssh_options,
			   .root = true,
			   .patience_ns = SECONDS(PATIENCE_S) },
		.dir = first->directory
	};
	self->reboots.remote = &self->remote;
	remote_probe(&self->remote, &self->unreachable);
	for_each_cell(cell, experiment)
		self->rebooted |= cell->settings.host_kernel != NULL;
	if (self->rebooted)
		self->warning = g_strdup_printf(
			"%s will be rebooted, by kexec: before each repeat, and at the end into the kernel that it ran first",
			self->destinations[0]);
	self->site = (struct site){
		.name = self->destinations[0],
		.warning = self->warning,
		.phase = &self->phase,
		.describe = describe,
		.check = check,
		.open = open_site,
		.rehearse = rehearse,
		.run = run,
		.close = close_site,
	};
	return &self->site;
}
