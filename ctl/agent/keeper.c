// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * KVM patches the scheduler when its first VM is made and its last one ends, and
 * its own loop whenever all APICs come to be enabled, or perf starts or stops
 * tracing exits. The first memory cgroup and the last patch the allocators.
 * Another emulated CPU can go on running a stale translation of that code, which
 * crashes the nested host. An idle VM, a disabled perf event and an empty cgroup,
 * made before those CPUs start, leave nothing to patch.
 */
#include <fcntl.h>
#include <linux/kvm.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/agent.h"

#define EXIT_EVENT_ID "/sys/kernel/tracing/events/kvm/kvm_exit/id"
#define CGROUP_ROOT   "/sys/fs/cgroup"

/* Returns a descriptor, or -1 in a kernel that cannot trace exits. */
static int open_exit_event(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr),
					.disabled = 1 };
	FILE *file = fopen(EXIT_EVENT_ID, "re");
	char id[32];

	if (!file)
		return -1;
	if (fgets(id, sizeof(id), file))
		attr.config = strtoull(id, NULL, 10);
	fclose(file);
	return (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

/* A kernel without the controller has none to keep. */
static void make_memory_cgroup(void)
{
	static const char enable[] = "+memory";
	int fd;

	fd = open(CGROUP_ROOT "/cgroup.subtree_control", O_WRONLY | O_CLOEXEC);
	if (fd >= 0) {
		if (write(fd, enable, sizeof(enable) - 1) > 0)
			mkdir(CGROUP_ROOT "/keeper", 0755);
		close(fd);
	}
}

/* Without KVM there is nothing to keep, and the first guest will say so. */
void keeper_start(void)
{
	int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	int vm = ioctl(kvm, KVM_CREATE_VM, 0);
	int vcpu = ioctl(vm, KVM_CREATE_IRQCHIP, 0) ?
			   -1 :
			   ioctl(vm, KVM_CREATE_VCPU, 0);
	int event = open_exit_event();

	make_memory_cgroup();
	/* A process of its own can be killed to make way for a reload. */
	if (vcpu >= 0 && !fork()) {
		prctl(PR_SET_NAME, AGENT_KEEPER_NAME);
		for (;;)
			pause();
	}
	close(event);
	close(vcpu);
	close(vm);
	close(kvm);
}
