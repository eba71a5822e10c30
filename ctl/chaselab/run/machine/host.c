// SPDX-License-Identifier: GPL-2.0-or-later
/* This host as a machine: the agent is a child of ours, and only visits. */
#include "run/machine/provider.h"
#include "util/paths.h"
#include "util/process.h"

static bool check(const struct machine_config *config G_GNUC_UNUSED,
		  GError **error)
{
	g_autofree char *agent = paths_agent(error);

	return agent;
}

static GPtrArray *command(const struct machine_config *config G_GNUC_UNUSED)
{
	g_autofree char *agent = paths_agent(NULL);
	GPtrArray *argv = argv_new();

	argv_extend(argv, ARGV(agent ?: "chaselab-agent", AGENT_VISIT));
	return argv;
}

static bool start(struct machine *machine, const struct machine_config *config,
		  int log_fd, GError **error)
{
	g_auto(GStrv) env = paths_tools_first(g_get_environ());
	struct process_options options = { .dir = config->dir,
					   .env = env,
					   .output_fd = log_fd,
					   .tidies_up = true,
					   .cgroup_dir = config->cgroup_dir,
					   .cpus = config->host_cpus };

	if (!process_socket(&machine->fds[MACHINE_PORT], &options.stdio_fd,
			    error))
		return false;
	machine->pid = process_start(STRV(machine->argv), &options, error);
	close_and_clear(&options.stdio_fd);
	return machine->pid;
}

const struct machine_kind host_machine = {
	.name = "the agent",
	.key = "agent",
	.boot_timeout_s = MACHINE_BOOT_TIMEOUT_S,
	.visited = true,
	.check = check,
	.command = command,
	.start = start,
};
