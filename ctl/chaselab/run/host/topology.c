// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/defaults.h"
#include "run/host/cpus.h"
#include "run/host/sysfs.h"
#include "run/host/topology.h"
#include "results/warning.h"

#define NODE_DIR "/sys/devices/system/node"
#define CPU_DIR	 "/sys/devices/system/cpu/cpu%d/%s"
#define SIBLINGS "topology/thread_siblings_list"

static char *read_of(int cpu, const char *file)
{
	g_autofree char *path = g_strdup_printf(CPU_DIR, cpu, file);

	return sysfs_read(path);
}

static char *core_of(int cpu)
{
	return read_of(cpu, SIBLINGS);
}

static char *package_of(int cpu)
{
	return read_of(cpu, "topology/physical_package_id");
}

/* Intel's P cores differ a little in capacity, so go by their PMUs there. */
static char *kind_of(int cpu)
{
	cpu_set_t atoms;

	if (cpus_read("/sys/devices/cpu_atom/cpus", &atoms))
		return g_strdup(CPU_ISSET(cpu, &atoms) ? "E" : "P");
	return read_of(cpu, "cpu_capacity");
}

static char *node_of(int cpu)
{
	g_autofree char *dir = g_strdup_printf(CPU_DIR, cpu, "");
	g_auto(GStrv) names = sysfs_list(dir);
	char **name;

	for (name = names; *name; name++)
		if (g_str_has_prefix(*name, "node"))
			return g_strdup(*name);
	return NULL;
}

static void count(json_object *pool, const char *key, const cpu_set_t *cpus,
		  char *(*value_of)(int cpu))
{
	g_autoptr(GHashTable) values =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	int cpu;

	json_set_ref(pool, key, NULL);
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		char *value;

		if (!CPU_ISSET(cpu, cpus))
			continue;
		value = value_of(cpu);
		if (!value)
			return;
		g_hash_table_add(values, value);
	}
	json_set_u64(pool, key, g_hash_table_size(values));
}

json_object *topology_describe(const cpu_set_t *cpus)
{
	json_object *pool = json_object_new_object();
	json_object *list = json_add_array(pool, "cpus");
	int cpu;

	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus))
			json_object_array_add(list, json_object_new_int(cpu));
	count(pool, "cores", cpus, core_of);
	count(pool, "core_kinds", cpus, kind_of);
	count(pool, "packages", cpus, package_of);
	count(pool, "nodes", cpus, node_of);
	return pool;
}

void topology_warn(json_object *pool, bool free_cores, json_object *warnings)
{
	u64 cpus = json_count(pool, "cpus");
	u64 cores = json_get_u64(pool, "cores", cpus);

	if (cores < cpus && !free_cores)
		warning_add(
			warnings, "smt_siblings",
			"the guests' %llu CPUs are threads of only %llu core%s, so a CPU for each vCPU is not a core for each: choose host_cpus from 'lscpu -e'",
			cpus, cores, cores == 1 ? "" : "s");
	if (json_get_u64(pool, "core_kinds", 1) > 1)
		warning_add(
			warnings, "mixed_cores",
			"the guests' CPUs are of several kinds, such as P and E cores, so a vCPU's speed depends on where it runs: choose host_cpus from 'lscpu -e'");
	if (json_get_u64(pool, "packages", 1) > 1 ||
	    json_get_u64(pool, "nodes", 1) > 1)
		warning_add(
			warnings, "several_nodes",
			"the guests' CPUs span several sockets or NUMA nodes, so memory and locks are further from some vCPUs: choose host_cpus from 'lscpu -e'");
}

/* 1 for the first thread of its core, 2 for the second, and so on. */
static int thread_of(int cpu)
{
	static int known[CPU_SETSIZE];
	g_autofree char *path = NULL;
	cpu_set_t siblings;
	int other;

	if (known[cpu])
		return known[cpu];
	path = g_strdup_printf(CPU_DIR, cpu, SIBLINGS);
	cpus_read(path, &siblings);
	for (other = 0; other < cpu; other++)
		known[cpu] += CPU_ISSET(other, &siblings);
	return ++known[cpu];
}

int topology_dealt_cpu(const cpu_set_t *pool, u64 turn)
{
	u64 skip = turn % CPU_COUNT(pool);
	int thread, cpu;

	for (thread = 1;; thread++)
		for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
			if (CPU_ISSET(cpu, pool) && thread_of(cpu) == thread &&
			    !skip--)
				return cpu;
}

static bool cpus_of_node(int node, cpu_set_t *cpus)
{
	g_autofree char *path =
		g_strdup_printf(NODE_DIR "/node%d/cpulist", node);

	return cpus_read(path, cpus);
}

void topology_memory_nodes(const struct settings *group, cpu_set_t *nodes)
{
	cpu_set_t all, own, cpus;
	int node;

	*nodes = group->host_nodes;
	if (CPU_COUNT(nodes) || !group->hugepage_bytes ||
	    !cpus_read(NODE_DIR "/has_memory", &all) || CPU_COUNT(&all) < 2)
		return;
	cpus_skip_spare(&group->host_cpus, &own);
	for (node = 0; node < CPU_SETSIZE; node++) {
		if (!CPU_ISSET(node, &all) || !cpus_of_node(node, &cpus))
			continue;
		CPU_AND(&cpus, &cpus, &own);
		if (CPU_COUNT(&cpus))
			CPU_SET(node, nodes);
	}
}

bool topology_paired_cpus(const struct settings *group, unsigned int index,
			  cpu_set_t *cpus)
{
	cpu_set_t nodes;

	topology_memory_nodes(group, &nodes);
	return group->guest_nodes > 1 &&
	       (u64)CPU_COUNT(&nodes) == group->guest_nodes &&
	       cpus_of_node(defaults_dealt_cpu(&nodes, index), cpus);
}
