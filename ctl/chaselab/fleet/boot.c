// SPDX-License-Identifier: GPL-2.0-or-later
/* Boots the fleet, a few guests at a time. */
#include <errno.h>

#include "fleet/fleet.h"
#include "fleet/placement.h"
#include "machine/qmp.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

#define MAX_BOOTS_AT_ONCE 8

unsigned int fleet_boots_at_once(const struct settings *settings)
{
	cpu_set_t pool;

	placement_pool(settings, &pool);
	return CLAMP(CPU_COUNT(&pool), 1, MAX_BOOTS_AT_ONCE);
}

static bool place_and_resume(struct member *member, const cpu_set_t *pool,
			     GError **error)
{
	const struct settings *settings = member->fleet->settings;
	unsigned int vcpu;
	cpu_set_t cpus;

	if (!vm_vcpu_threads(member->vm, member->vcpu_tids, settings->vcpus,
			     error))
		return false;
	for (vcpu = 0; vcpu < settings->vcpus; vcpu++) {
		placement_cpus(settings, pool, member->index, vcpu, &cpus);
		if (sched_setaffinity(member->vcpu_tids[vcpu], sizeof(cpus),
				      &cpus))
			return lab_fail(error, "cannot place vCPU %u: %s", vcpu,
					g_strerror(errno));
	}
	return vm_resume(member->vm, error);
}

/* A QEMU that will not start now would fail every repeat, so end the run. */
static bool start(struct member *member)
{
	struct fleet *fleet = member->fleet;
	struct vm_config config = kit_machine(fleet->kit, fleet->settings);
	g_autofree char *console =
		repeat_writer_path(fleet->writer, member->index, "console");
	GError *error = NULL;
	cpu_set_t pool;

	placement_pool(fleet->settings, &pool);
	config.host_cpus = &pool;
	config.cgroup_dir = cgroups_guest_dir(fleet->groups, member->index);
	config.console_path = console;
	vm_free(member->vm);
	member->vm = vm_start(&config, &error);
	member->boot_deadline_ns = loop_after(SECONDS(VM_BOOT_TIMEOUT_S));
	if (!member->vm)
		return fleet_abort(fleet, error);
	if (place_and_resume(member, &pool, &error))
		return kernel_check_unchanged(config.kernel, &error) ||
		       fleet_abort(fleet, error);
	if (member->vm->pid || !vm_worth_retry(member->vm)) {
		vm_explain(member->vm, &error);
		g_prefix_error(&error,
			       "cannot start guest %u: ", member->index);
		return fleet_abort(fleet, error);
	}
	/* It was killed, which check_boot() will find. */
	g_error_free(error);
	return true;
}

static bool check_boot(struct member *member)
{
	g_autoptr(GError) cause = NULL;

	if (member->vm->link.greeted) {
		member->boot_deadline_ns = 0;
		return true;
	}
	if (!vm_failed(member->vm, &cause)) {
		if (loop_now_ns() < member->boot_deadline_ns)
			return true;
		lab_fail(&cause, "it was not up after %d s", VM_BOOT_TIMEOUT_S);
	}
	if (member->record.boot_retries + 1 == VM_BOOT_TRIES ||
	    !vm_worth_retry(member->vm))
		return fleet_lost(member, cause);
	member->record.boot_retries++;
	note("booting guest %u again: %s", member->index, cause->message);
	return start(member);
}

static bool boot_all(struct fleet *fleet)
{
	unsigned int at_once = fleet_boots_at_once(fleet->settings);
	unsigned int started = 0;

	while (fleet_well(fleet)) {
		unsigned int booting = 0, i;

		for (i = 0; i < started; i++) {
			struct member *member = &fleet->members[i];

			if (member->boot_deadline_ns && !check_boot(member))
				return false;
			booting += member->boot_deadline_ns != 0;
		}
		if (started == fleet->count && !booting)
			return true;
		if (started == fleet->count || booting == at_once)
			loop_step(U64_MAX);
		else if (!start(&fleet->members[started++]))
			return false;
	}
	return false;
}

bool fleet_boot(struct fleet *fleet)
{
	u64 limit_ns = SECONDS(VM_BOOT_TIMEOUT_S) + fleet->grace_ns;

	fleet->phase = "booting";
	if (!boot_all(fleet))
		return false;
	fleet->phase = "mounting the share";
	if (fleet->settings->share &&
	    !fleet_run(fleet, GUEST_MOUNT_SHARE, loop_after(limit_ns)))
		return false;
	fleet->phase = "loading the module";
	return fleet_run(fleet, GUEST_LOAD_MODULE, loop_after(limit_ns));
}
