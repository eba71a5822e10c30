// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "run/host/sched_policy.h"
#include "util/error.h"

static int class_of(const char *policy)
{
	static const struct {
		const char *prefix;
		int class;
	} classes[] = { { "fifo", SCHED_FIFO },
			{ "rr", SCHED_RR },
			{ "batch", SCHED_BATCH },
			{ "idle", SCHED_IDLE } };
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(classes); i++)
		if (g_str_has_prefix(policy, classes[i].prefix))
			return classes[i].class;
	return SCHED_OTHER;
}

bool sched_policy_set(pid_t tid, const char *policy, GError **error)
{
	const char *colon = strchr(policy, ':');
	int number = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
	bool nice = g_str_has_prefix(policy, "nice");
	const struct sched_param param = { .sched_priority = nice ? 0 :
								    number };

	if (sched_setscheduler(tid, class_of(policy), &param) ||
	    (nice && setpriority(PRIO_PROCESS, tid, number)))
		return lab_fail(
			error,
			"vcpu_policy = %s: %s; it may take root, or real-time bandwidth for the guest's cgroup",
			policy, g_strerror(errno));
	return (sched_getscheduler(tid) == class_of(policy) &&
		(!nice || getpriority(PRIO_PROCESS, tid) == number)) ||
	       lab_fail(error, "vcpu_policy = %s does not read back", policy);
}
