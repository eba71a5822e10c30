// SPDX-License-Identifier: GPL-2.0-or-later
/* Boots the fleet, a few guests at a time. */
#include <kchase/list.h>

#include "fleet/fleet.h"
#include "fleet/placement.h"
#include "host/traits.h"
#include "image/packed.h"
#include "machine/qemu.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

#define MAX_BOOTS_AT_ONCE 8

unsigned int fleet_boots_at_once(unsigned int cpus)
{
	return CLAMP(cpus, 1, MAX_BOOTS_AT_ONCE);
}

const struct guest_image *
fleet_image(GHashTable *store, const struct settings *settings, GError **error)
{
	if (host_traits()->packed_guest)
		return packed_guest_get(settings, error);
	return guest_image_get(store, settings, error);
}

struct machine_config fleet_machine(const struct guest_image *image, bool kvm,
				    const struct settings *settings)
{
	return (struct machine_config){
		.kind = &qemu_machine,
		.kernel = image->kernel,
		.image = image->initramfs,
		.kvm = kvm,
		.slow_host = host_traits()->instruction_clock,
		.vcpus = settings->vcpus,
		.memory_bytes = settings->memory_bytes,
		.cpu = settings->cpu,
		.append = settings->append,
		.qemu_args = (const char *const *)settings->qemu_args,
		.shares = { { .dir = settings->share,
			      .tag = GUEST_SHARE_TAG } },
		.paused = true,
	};
}

static bool place(struct member *member, const cpu_set_t *pool, GError **error)
{
	const struct settings *settings = member->fleet->settings;
	g_autofree cpu_set_t *cpus = g_new(cpu_set_t, settings->vcpus);
	unsigned int vcpu;

	for (vcpu = 0; vcpu < settings->vcpus; vcpu++)
		placement_cpus(settings, pool, member->index, vcpu,
			       &cpus[vcpu]);
	return machine_place(member->machine, cpus, error);
}

/* A machine that will not start now would fail every repeat, so end the run. */
static bool start(struct member *member, const cpu_set_t *pool)
{
	struct fleet *fleet = member->fleet;
	struct machine_config config =
		fleet_machine(fleet->image, fleet->kvm, fleet->settings);
	g_autofree char *console =
		repeat_writer_path(fleet->writer, member->index, "console");
	GError *error = NULL;

	config.host_cpus = pool;
	config.cgroup_dir = cgroups_guest_dir(fleet->groups, member->index);
	config.console_path = console;
	machine_free(member->machine);
	member->machine = machine_start(&config, &error);
	member->boot_deadline_ns = loop_after(SECONDS(MACHINE_BOOT_TIMEOUT_S));
	if (!member->machine)
		return fleet_abort(fleet, error);
	if (place(member, pool, &error))
		return kernel_check_unchanged(config.kernel, &error) ||
		       fleet_abort(fleet, error);
	if (!machine_failed(member->machine, NULL) ||
	    !machine_worth_retry(member->machine)) {
		machine_explain(member->machine, &error);
		debian_add_remedy(config.kernel->image, config.kernel->release,
				  &error);
		g_prefix_error(&error,
			       "cannot start guest %u: ", member->index);
		return fleet_abort(fleet, error);
	}
	/* It was killed, which check_boot() will find. */
	g_error_free(error);
	return true;
}

static bool check_boot(struct member *member, const cpu_set_t *pool)
{
	g_autoptr(GError) cause = NULL;

	if (machine_is_up(member->machine)) {
		member->boot_deadline_ns = 0;
		return true;
	}
	if (!machine_failed(member->machine, &cause)) {
		if (loop_now_ns() < member->boot_deadline_ns)
			return true;
		lab_fail(&cause, "it was not up after %d s",
			 MACHINE_BOOT_TIMEOUT_S);
	}
	if (member->record.boot_retries + 1 == MACHINE_BOOT_TRIES ||
	    !machine_worth_retry(member->machine))
		return fleet_lost(member, cause);
	member->record.boot_retries++;
	note("booting guest %u again: %s", member->index, cause->message);
	return start(member, pool);
}

static bool boot_all(struct fleet *fleet)
{
	unsigned int at_once, started = 0;
	cpu_set_t pool;

	placement_pool(fleet->settings, &pool);
	at_once = fleet_boots_at_once(CPU_COUNT(&pool));
	while (fleet_well(fleet)) {
		unsigned int booting = 0, i;

		for (i = 0; i < started; i++) {
			struct member *member = &fleet->members[i];

			if (member->boot_deadline_ns &&
			    !check_boot(member, &pool))
				return false;
			booting += member->boot_deadline_ns != 0;
		}
		if (started == fleet->count && !booting)
			return true;
		if (started == fleet->count || booting == at_once)
			loop_step(U64_MAX);
		else if (!start(&fleet->members[started++], &pool))
			return false;
	}
	return false;
}

/* With nr_cpus=, maxcpus= or a kernel without SMP, the overcommit is less. */
static bool check_cpus(struct member *member)
{
	unsigned int vcpus = member->fleet->settings->vcpus;
	struct kchase_cpus online;

	if (kchase_parse_cpus(g_strchomp(member->output->str), &online))
		return fleet_fail(member, "did not say which CPUs it has");
	return online.count == vcpus ||
	       fleet_fail(
		       member,
		       "has %u CPU%s online, and vcpus is %u: check append, and the kernel's CONFIG_NR_CPUS",
		       online.count, online.count == 1 ? "" : "s", vcpus);
}

bool fleet_boot(struct fleet *fleet)
{
	u64 limit_ns = SECONDS(MACHINE_BOOT_TIMEOUT_S) + fleet->grace_ns;
	struct member *member;

	fleet->phase = "booting";
	if (!boot_all(fleet) ||
	    !fleet_run(fleet, ARGV("cat", "/sys/devices/system/cpu/online"),
		       loop_after(limit_ns)))
		return false;
	kchase_for_each_member(member, fleet)
		if (!check_cpus(member))
			return false;
	fleet->phase = "mounting the share";
	if (fleet->settings->share &&
	    !fleet_run(fleet, GUEST_MOUNT_SHARE, loop_after(limit_ns)))
		return false;
	fleet->phase = "loading the module";
	return fleet_run(fleet, GUEST_LOAD_MODULE, loop_after(limit_ns));
}
