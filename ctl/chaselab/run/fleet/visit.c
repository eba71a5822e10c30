// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/fleet/visit.h"
#include "run/image/bundle.h"
#include "run/machine/ssh.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/script.h"
#include "util/text.h"

#define BUILD_S 1800

SCRIPT(load_script, "run/fleet/visit_load.sh");

#define UNLOAD "[ ! -e \"$" AGENT_HOME "/loaded\" ] || rmmod kchase"

/* By destination. Each goes back only to the guest that built it. */
static GHashTable *built_modules(void)
{
	static GHashTable *modules;

	if (!modules)
		modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)g_bytes_unref);
	return modules;
}

static const char *own(const struct guest *guest, char **list)
{
	return list ? list[guest->rank] : NULL;
}

static bool add_module(struct initramfs *bundle, const char *destination,
		       GError **error)
{
	GBytes *built = g_hash_table_lookup(built_modules(), destination);

	return bundle_add_source(bundle, error) &&
	       (!built ||
		initramfs_add_data(bundle, "/built.tar.gz",
				   g_bytes_get_data(built, NULL),
				   g_bytes_get_size(built), 0644, error));
}

struct machine *visit_start(struct guest *guest, const char *console_path,
			    GError **error)
{
	const struct settings *group = guest->settings;
	g_autoptr(initramfs_t) bundle = bundle_new(error);
	const struct machine_config config = {
		.kind = &ssh_machine,
		.image = bundle,
		.login = { own(guest, group->destinations),
			   (const char *const *)group->ssh_options, group->job,
			   guest->fleet->grace_ns, own(guest, group->qemu_pids),
			   own(guest, group->domains) },
		.dir = group->directory,
		.console_path = console_path,
	};

	if (!bundle ||
	    (group->job &&
	     !add_module(bundle, config.login.destination, error)) ||
	    !initramfs_finish(bundle, error))
		return NULL;
	return machine_start(&config, error);
}

bool visit_note_kernels(struct fleet *fleet, u64 deadline_ns)
{
	struct guest *guest;

	if (!fleet_run(fleet, guest_is_over_ssh, ARGV("uname", "-rv"),
		       deadline_ns))
		return false;
	for_each_guest(guest, fleet) {
		const char *line = guest->output->str;
		g_autofree char *release = NULL;
		g_autofree char *digest = NULL;

		if (!guest_is_over_ssh(guest))
			continue;
		release = text_printable(line, strcspn(line, "\n "));
		digest =
			g_compute_checksum_for_string(G_CHECKSUM_MD5, line, -1);
		guest->record.kernel = text_intern("%.64s", release);
		guest->record.kernel_digest = text_intern("%s", digest);
	}
	return true;
}

static bool needs_module(struct guest *guest)
{
	return guest_is_over_ssh(guest) && guest->settings->job;
}

bool visit_load_modules(struct fleet *fleet)
{
	g_autofree char *boot_id = process_boot_id();
	struct guest *guest;

	for_each_guest(guest, fleet)
		if (needs_module(guest))
			machine_at_exit(guest->machine, UNLOAD);
	if (!fleet_run(fleet, needs_module,
		       ARGV("sh", "-c", load_script, boot_id),
		       loop_after(SECONDS(BUILD_S) + fleet->grace_ns)))
		return false;
	for_each_guest(guest, fleet)
		if (needs_module(guest) && guest->output->len)
			g_hash_table_insert(
				built_modules(),
				g_strdup(own(guest,
					     guest->settings->destinations)),
				g_bytes_new(guest->output->str,
					    guest->output->len));
	return true;
}

bool visit_dry_run(struct fleet *fleet, GError **error)
{
	fleet->phase = "connecting";
	if (fleet_start_machines(fleet, guest_is_over_ssh)) {
		fleet->phase = "loading the module";
		if (visit_load_modules(fleet))
			return fleet_kill(fleet) ||
			       lab_fail(error, "ssh would not end");
	}
	if (!fleet->error)
		return lab_fail(error, "%s", fleet->failure);
	g_propagate_error(error, g_steal_pointer(&fleet->error));
	return false;
}
