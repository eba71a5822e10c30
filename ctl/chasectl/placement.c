// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "chasectl/placement.h"

/* Enough to follow the weights of an interleave to a thousandth. */
#define TRIAL_PAGES  1024
#define MAX_NODE_IDS 1024

struct affinity {
	cpu_set_t set[(KCHASE_LIST_MAX_ID + 1) / CPU_SETSIZE];
};

static int set_list(struct kchase_settings *job, unsigned int id,
		    const char *text, struct kchase_error *error)
{
	return kchase_knob_parse(job, kchase_knob_by_id(job->schema, id), text,
				 error);
}

static int take_cpus(struct kchase_settings *job,
		     const struct affinity *allowed, struct kchase_error *error)
{
	struct kchase_cpus cpus = { 0 };
	char text[KCHASE_LIST_LEN];
	u32 cpu;

	for (cpu = 0;
	     cpu <= KCHASE_LIST_MAX_ID && cpus.count < KNOB(job, THREADS);
	     cpu++)
		if (CPU_ISSET_S(cpu, sizeof(*allowed), allowed->set))
			cpus.cpu[cpus.count++] = (u16)cpu;
	if (cpus.count < KNOB(job, THREADS))
		return kchase_refuse(
			error, -EINVAL,
			"-t %llu is more threads than the %u CPUs that this process may use",
			KNOB(job, THREADS), cpus.count);
	kchase_format_cpus(text, &cpus);
	return set_list(job, KCHASE_A_KNOB_CPUS, text, error);
}

static bool move_to(u32 cpu, unsigned int *node)
{
	struct affinity one = { 0 };

	CPU_SET_S(cpu, sizeof(one), one.set);
	return !sched_setaffinity(0, sizeof(one), one.set) &&
	       !getcpu(NULL, node);
}

/*
 * Touches some pages from each of @cpus, and counts them by node. The kernel
 * thus applies whatever policy and cpuset there are. Returns how many pages are
 * remote, or a negative errno.
 */
static int try_pages(const struct kchase_cpus *cpus, u16 pages[MAX_NODE_IDS])
{
	size_t page_bytes = (size_t)getpagesize(),
	       bytes = TRIAL_PAGES * page_bytes;
	char *map = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int local, node;
	int remote = 0;
	u32 i;

	if (map == MAP_FAILED)
		return -errno;
	/* This fails only in a kernel that has no huge pages. */
	madvise(map, bytes, MADV_NOHUGEPAGE);
	for (i = 0; i < TRIAL_PAGES; i++) {
		char *page = map + i * page_bytes;

		if (!move_to(cpus->cpu[i * cpus->count / TRIAL_PAGES], &local))
			break;
		*page = 1;
		if (syscall(SYS_get_mempolicy, &node, NULL, 0UL, page,
			    MPOL_F_NODE | MPOL_F_ADDR))
			break;
		pages[node % MAX_NODE_IDS]++;
		remote += node != local;
	}
	if (i < TRIAL_PAGES)
		remote = -errno;
	munmap(map, bytes);
	return remote;
}

static int take_nodes(struct kchase_settings *job, struct kchase_error *error)
{
	char text[MAX_NODE_IDS * sizeof(",1023:1024")];
	u16 pages[MAX_NODE_IDS] = { 0 };
	int policy, remote, node, len = 0;

	if (syscall(SYS_get_mempolicy, &policy, NULL, 0UL, NULL, 0UL))
		remote = -errno;
	else
		remote = try_pages(&job->cpus, pages);
	if (remote == -ENOSYS) /* a kernel without NUMA */
		return 0;
	if (remote < 0)
		return kchase_refuse(
			error, remote,
			"cannot tell this process's memory policy (%s): name the nodes with -W",
			strerror(-remote));
	if (!remote && (policy == MPOL_DEFAULT || policy == MPOL_LOCAL))
		return 0;
	for (node = 0; node < MAX_NODE_IDS; node++)
		if (pages[node])
			len += sprintf(text + len, ",%d:%u", node, pages[node]);
	return set_list(job, KCHASE_A_KNOB_NODES, text + 1, error);
}

int placement_inherit(struct kchase_settings *job, struct kchase_error *error)
{
	struct affinity allowed;
	int err;

	if (sched_getaffinity(0, sizeof(allowed), allowed.set))
		return kchase_refuse(error, -EINVAL,
				     "cannot tell which CPUs are allowed: %s",
				     strerror(errno));
	err = take_cpus(job, &allowed, error);
	if (err || job->nodes.count)
		return err;
	err = take_nodes(job, error);
	sched_setaffinity(0, sizeof(allowed), allowed.set);
	return err;
}
