// SPDX-License-Identifier: GPL-2.0-or-later
/* Boots the fleet, a few guests at a time. */
#include <kchase/list.h>

#include "run/fleet/network.h"
#include "run/fleet/placement.h"
#include "run/fleet/visit.h"
#include "run/fleet/work.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

#define MAX_BOOTS_AT_ONCE 8

unsigned int fleet_boots_at_once(unsigned int cpus)
{
	return CLAMP(cpus, 1, MAX_BOOTS_AT_ONCE);
}

/* The threads that are no vCPU's may use all of the pool. */
static struct machine *start_machine(struct member *member, bool twin,
				     GError **error)
{
	const struct fleet *fleet = member->fleet;
	struct machine_config config;
	g_autofree char *console = twin || !fleet->writer ?
					   NULL :
					   repeat_writer_path(fleet->writer,
							      member->index,
							      "console");
	cpu_set_t cpus;

	if (member_is_over_ssh(member))
		return visit_start(member, console, error);
	config = fleet_machine(member->image, fleet->kvm, member->settings);
	if (member_is_booted(member))
		placement_pool(member->settings, &cpus);
	else
		placement_used(member->settings, member->turn, &cpus);
	config.host_cpus = &cpus;
	config.cgroup_dir = cgroups_start_dir(fleet->groups, member->index);
	config.console_path = console;
	config.nic = member->nic;
	config.incoming = twin;
	return machine_start(&config, error);
}

static bool place(struct member *member, struct machine *machine,
		  GError **error)
{
	const struct machine_process *process = machine_process(machine);
	g_autofree cpu_set_t *cpus = g_new(cpu_set_t, process->vcpus);
	unsigned int vcpu;
	cpu_set_t pool;

	placement_pool(member->settings, &pool);
	for (vcpu = 0; vcpu < process->vcpus; vcpu++)
		placement_cpus(member->settings, &pool, member->turn, vcpu,
			       &cpus[vcpu]);
	return machine_place(machine, cpus, error) &&
	       cgroups_place_vcpus(member->fleet->groups, member->index,
				   process->vcpu_tids, process->vcpus, error);
}

struct machine *fleet_start_twin(struct member *member, GError **error)
{
	g_autoptr(machine_t) twin = start_machine(member, true, error);

	if (!twin || place(member, twin, error))
		return g_steal_pointer(&twin);
	machine_explain(twin, error);
	return NULL;
}

/* A machine that will not start now would fail every repeat, so end the run. */
static bool start(struct member *member)
{
	const struct kernel *kernel = member->image ? member->image->kernel :
						      NULL;
	struct fleet *fleet = member->fleet;
	GError *error = NULL;

	machine_free(member->machine);
	member->machine = start_machine(member, false, &error);
	if (!member->machine)
		return fleet_abort(fleet, error);
	member->boot_deadline_ns =
		loop_after(machine_boot_limit_ns(member->machine));
	if (member_is_over_ssh(member) ||
	    place(member, member->machine, &error))
		return !kernel || kernel_check_unchanged(kernel, &error) ||
		       fleet_abort(fleet, error);
	if (!machine_failed(member->machine, NULL) ||
	    !machine_worth_retry(member->machine)) {
		machine_explain(member->machine, &error);
		machine_blame_kernel(member->machine, kernel, &error);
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

	if (machine_is_up(member->machine)) {
		member->boot_deadline_ns = 0;
		return true;
	}
	if (!machine_failed(member->machine, &cause)) {
		if (loop_now_ns() < member->boot_deadline_ns)
			return true;
		lab_fail(&cause, "it was not up after %llu s",
			 machine_boot_limit_ns(member->machine) / SECONDS(1));
	}
	if (machine_console(member->machine)->hopeless)
		return fleet_abort(member->fleet, g_steal_pointer(&cause));
	if (member->record.boot_retries + 1 == MACHINE_BOOT_TRIES ||
	    !machine_worth_retry(member->machine))
		return fleet_lost(member, cause);
	member->record.boot_retries++;
	note("booting guest %u again: %s", member->index, cause->message);
	return start(member);
}

bool fleet_start_machines(struct fleet *fleet, member_test *which)
{
	unsigned int at_once, started = 0;
	cpu_set_t pool;

	placement_pool(fleet->members->settings, &pool);
	at_once = fleet_boots_at_once(CPU_COUNT(&pool));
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
		else if (!which(&fleet->members[started]))
			started++;
		else if (!start(&fleet->members[started++]))
			return false;
	}
	return false;
}

static bool is_any(struct member *member G_GNUC_UNUSED)
{
	return true;
}

/* With nr_cpus=, maxcpus= or a kernel without SMP, the overcommit is less. */
static bool check_cpus(struct member *member)
{
	unsigned int vcpus = member->settings->vcpus;
	struct kchase_cpus online;

	if (kchase_parse_cpus(g_strchomp(member->output->str), &online))
		return fleet_fail(member, "did not say which CPUs it has");
	return online.count == vcpus ||
	       fleet_fail(
		       member,
		       "has %u CPU%s online, and vcpus is %u: check append, and the kernel's CONFIG_NR_CPUS",
		       online.count, online.count == 1 ? "" : "s", vcpus);
}

static bool has_share(struct member *member)
{
	return member->settings->share;
}

/* One group after another, so that a client finds its server. */
static bool run_setup(struct fleet *fleet, u64 limit_ns)
{
	const struct settings *group;
	struct member *member;

	fleet->phase = "running its setup line";
	for_each_group(group, fleet->settings) {
		for_each_member(member, fleet)
			if (member->settings == group && group->setup &&
			    !fleet_start(member, ARGV(member_shell(member),
						      "-c", group->setup)))
				return false;
		/* Only the end of what it prints is kept, so it may print any amount. */
		for_each_member(member, fleet)
			member->task.on_stdout = fleet_keep_errors;
		if (!fleet_finish(
			    fleet,
			    loop_after(limit_ns +
				       COMMAND_DURATIONS * group->duration_ns)))
			return false;
	}
	return true;
}

bool fleet_boot(struct fleet *fleet)
{
	u64 limit_ns = SECONDS(MACHINE_BOOT_TIMEOUT_S) + fleet->grace_ns;
	struct member *member;

	fleet->phase = "booting";
	if (!fleet_start_machines(fleet, is_any) ||
	    !fleet_run(fleet, member_is_booted,
		       ARGV("cat", "/sys/devices/system/cpu/online"),
		       loop_after(limit_ns)))
		return false;
	for_each_member(member, fleet)
		if (member_is_booted(member) && !check_cpus(member))
			return false;
	fleet->phase = "mounting the share";
	if (!fleet_run(fleet, has_share, GUEST_MOUNT_SHARE,
		       loop_after(limit_ns)))
		return false;
	fleet->phase = "loading the module";
	return fleet_run(fleet, member_is_booted, GUEST_LOAD_MODULE,
			 loop_after(limit_ns)) &&
	       visit_load_modules(fleet) &&
	       network_join(fleet, loop_after(limit_ns)) &&
	       run_setup(fleet, limit_ns);
}
