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
static struct machine *start_machine(struct guest *guest, bool twin,
				     int memory_fd, GError **error)
{
	const struct fleet *fleet = guest->fleet;
	struct machine_config config;
	g_autofree char *console = twin || !fleet->writer ?
					   NULL :
					   repeat_writer_path(fleet->writer,
							      guest->index,
							      "console");
	cpu_set_t cpus;

	if (guest_is_over_ssh(guest))
		return visit_start(guest, console, error);
	config = fleet_machine(guest->image, fleet->kvm, guest->settings);
	if (guest_is_booted(guest))
		placement_pool(guest->settings, &cpus);
	else
		placement_used(guest->settings, guest->turn, &cpus);
	config.host_cpus = &cpus;
	config.cgroup_dir = cgroups_start_dir(fleet->groups, guest->index);
	config.console_path = console;
	config.nic = guest->nic;
	config.incoming = twin;
	config.memory_fd = memory_fd;
	config.scratch_dir = fleet_scratch_dir(fleet);
	return machine_start(&config, error);
}

static bool place(struct guest *guest, struct machine *machine, GError **error)
{
	const struct machine_process *process = machine_process(machine);
	g_autofree cpu_set_t *cpus = g_new(cpu_set_t, process->vcpus);
	unsigned int vcpu;
	cpu_set_t pool;

	placement_pool(guest->settings, &pool);
	for (vcpu = 0; vcpu < process->vcpus; vcpu++)
		placement_cpus(guest->settings, &pool, guest->turn, vcpu,
			       &cpus[vcpu]);
	return machine_place(machine, cpus, error) &&
	       cgroups_place_vcpus(guest->fleet->groups, guest->index,
				   process->vcpu_tids, process->vcpus, error);
}

struct machine *fleet_start_twin(struct guest *guest, int memory_fd,
				 GError **error)
{
	g_autoptr(machine_t) twin =
		start_machine(guest, true, memory_fd, error);

	if (!twin || place(guest, twin, error))
		return g_steal_pointer(&twin);
	machine_explain(twin, error);
	return NULL;
}

/* A machine that will not start now would fail every repeat, so end the run. */
static bool start(struct guest *guest)
{
	const struct kernel *kernel = guest->image ? guest->image->kernel :
						     NULL;
	struct fleet *fleet = guest->fleet;
	GError *error = NULL;

	machine_free(guest->machine);
	guest->machine = start_machine(guest, false, 0, &error);
	if (!guest->machine)
		return fleet_abort(fleet, error);
	guest->boot_deadline_ns =
		loop_after(machine_boot_limit_ns(guest->machine));
	if (!group_can(guest->settings, CAN_CONFINE) ||
	    place(guest, guest->machine, &error))
		return !kernel || kernel_check_unchanged(kernel, &error) ||
		       fleet_abort(fleet, error);
	if (!machine_failed(guest->machine, NULL) ||
	    !machine_worth_retry(guest->machine)) {
		machine_explain(guest->machine, &error);
		machine_blame_kernel(guest->machine, kernel, &error);
		g_prefix_error(&error, "cannot start guest %u: ", guest->index);
		return fleet_abort(fleet, error);
	}
	/* It was killed, which check_boot() will find. */
	g_error_free(error);
	return true;
}

static bool check_boot(struct guest *guest)
{
	g_autoptr(GError) cause = NULL;

	if (machine_is_up(guest->machine)) {
		guest->boot_deadline_ns = 0;
		return true;
	}
	if (!machine_failed(guest->machine, &cause)) {
		if (loop_now_ns() < guest->boot_deadline_ns)
			return true;
		lab_fail(&cause, "it was not up after %llu s",
			 machine_boot_limit_ns(guest->machine) / SECONDS(1));
	}
	if (machine_console(guest->machine)->hopeless)
		return fleet_abort(guest->fleet, g_steal_pointer(&cause));
	if (guest->record.boot_retries + 1 == MACHINE_BOOT_TRIES ||
	    !machine_worth_retry(guest->machine))
		return fleet_lost(guest, cause);
	guest->record.boot_retries++;
	note("booting guest %u again: %s", guest->index, cause->message);
	return start(guest);
}

bool fleet_start_machines(struct fleet *fleet, guest_test *which)
{
	unsigned int at_once, started = 0;
	cpu_set_t pool;

	placement_pool(fleet->guests->settings, &pool);
	at_once = fleet_boots_at_once(CPU_COUNT(&pool));
	while (fleet_well(fleet)) {
		unsigned int booting = 0, i;

		for (i = 0; i < started; i++) {
			struct guest *guest = &fleet->guests[i];

			if (guest->boot_deadline_ns && !check_boot(guest))
				return false;
			booting += guest->boot_deadline_ns != 0;
		}
		if (started == fleet->count && !booting)
			return true;
		if (started == fleet->count || booting == at_once)
			loop_step(U64_MAX);
		else if (!which(&fleet->guests[started]))
			started++;
		else if (!start(&fleet->guests[started++]))
			return false;
	}
	return false;
}

static bool is_any(struct guest *guest G_GNUC_UNUSED)
{
	return true;
}

/* With nr_cpus=, maxcpus= or a kernel without SMP, the overcommit is less. */
static bool check_cpus(struct guest *guest)
{
	unsigned int vcpus = guest->settings->vcpus;
	struct kchase_cpus online;

	if (kchase_parse_cpus(g_strchomp(guest->output->str), &online))
		return fleet_fail(guest, "did not say which CPUs it has");
	return online.count == vcpus ||
	       fleet_fail(
		       guest,
		       "has %u CPU%s online, and vcpus is %u: check append, and the kernel's CONFIG_NR_CPUS",
		       online.count, online.count == 1 ? "" : "s", vcpus);
}

static bool has_share(struct guest *guest)
{
	return guest->settings->share;
}

static bool mount_roots(struct fleet *fleet, u64 deadline_ns)
{
	struct guest *guest;

	fleet->phase = "mounting its root";
	for_each_guest(guest, fleet)
		if (guest->settings->root &&
		    !fleet_start(guest, STRV(guest->image->root_command)))
			return false;
	return fleet_finish(fleet, deadline_ns);
}

/* One group after another, so that a client finds its server. */
static bool run_setup(struct fleet *fleet, u64 limit_ns)
{
	const struct settings *group;
	struct guest *guest;

	fleet->phase = "running its setup line";
	for_each_group(group, fleet->settings) {
		for_each_guest(guest, fleet) {
			g_autoptr(GPtrArray) argv =
				guest->settings == group && group->setup ?
					guest_line(guest, group->setup) :
					NULL;

			if (argv && !fleet_start(guest, STRV(argv)))
				return false;
		}
		/* Only the end of what it prints is kept, so it may print any amount. */
		for_each_guest(guest, fleet)
			guest->task.on_stdout = fleet_keep_errors;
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
	struct guest *guest;

	fleet->phase = "booting";
	if (!fleet_start_machines(fleet, is_any) || !fleet_time_boots(fleet) ||
	    !fleet_run(fleet, guest_is_booted,
		       ARGV("cat", "/sys/devices/system/cpu/online"),
		       loop_after(limit_ns)))
		return false;
	for_each_guest(guest, fleet)
		if (guest_is_booted(guest) && !check_cpus(guest))
			return false;
	if (!visit_note_kernels(fleet, loop_after(limit_ns)))
		return false;
	fleet->phase = "mounting the share";
	if (!fleet_run(fleet, has_share, GUEST_MOUNT_SHARE,
		       loop_after(limit_ns)))
		return false;
	fleet->phase = "loading the module";
	return fleet_run(fleet, guest_is_booted, GUEST_LOAD_MODULE,
			 loop_after(limit_ns)) &&
	       visit_load_modules(fleet) &&
	       network_join(fleet, loop_after(limit_ns)) &&
	       mount_roots(fleet, loop_after(limit_ns)) &&
	       run_setup(fleet, limit_ns);
}
