// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab top: perf kvm top on a running experiment. */
#include <signal.h>

#include "commands/command.h"
#include "run/observe/live.h"
#include "run/observe/viewer.h"
#include "util/array.h"
#include "util/loop.h"

#define LOOK_AGAIN_NS (200 * NSEC_PER_MSEC)

static bool refuse_several(const GArray *runs, GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);
	const pid_t *run;

	for_each_element(run, runs)
		g_string_append_printf(list, " %d", *run);
	return lab_fail(error,
			"several experiments are running; give --pid one of%s",
			list->str);
}

/* Sets *@pid if it is 0, and checks it otherwise. */
static bool find_run(pid_t *pid, bool wait, GError **error)
{
	while (!loop_interrupted(error)) {
		g_autoptr(GArray) runs = live_list();
		const pid_t *run;

		if (!*pid && runs->len > 1)
			return refuse_several(runs, error);
		for_each_element(run, runs) {
			if (!*pid || *pid == *run) {
				*pid = *run;
				return true;
			}
		}
		if (!wait || (*pid && kill(*pid, 0) && errno == ESRCH))
			return lab_fail(
				error,
				"no such 'chaselab run' has guests on KVM; for other guests, see 'chasectl symbols --help'");
		loop_step(loop_after(LOOK_AGAIN_NS));
	}
	return false;
}

static gboolean patient;
static int chosen;
static const GOptionEntry options[] = {
	{ "pid", 0, 0, G_OPTION_ARG_INT, &chosen,
	  "The chaselab run to watch, if there are several", "PID" },
	{ "wait", 0, 0, G_OPTION_ARG_NONE, &patient, "Wait for a run to start",
	  NULL },
	{}
};

static bool run(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
	loop_catch_signals();
	return find_run(&chosen, patient, error) &&
	       viewer_follow(chosen, (const char *const *)argv, error);
}

static const struct command command COMMAND_ENTRY = {
	.name = "top",
	.operands = "[-- PERF-TOP-OPTION...]",
	.summary = "Open perf kvm top on the guests of a running experiment",
	.example = "sudo chaselab top -- --sort symbol",
	.options = options,
	.run = run,
};
